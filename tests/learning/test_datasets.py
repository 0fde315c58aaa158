from annotation import answers, queue
from annotation.labels import node_value
from annotation.models import Item, Reason
from learning import datasets
from learning.holdout import by_hash, copy_key
from tests.factories import add_page, add_title, spans
from tests.learning.shop import HELD_OUT, LABELS, TRAINING, label_next, stock


def sides(project, seen=()):
    data = datasets.split(project, lambda subject: subject in seen)
    name = "text" if project.has_titles else "group"
    return [{getattr(example, name) for example in part} for part in data]


def test_the_hash_holds_out_a_fifth_and_ignores_case_and_punctuation():
    assert 0.15 < len(HELD_OUT) / len(LABELS) < 0.25
    assert copy_key("Acme  Mug, Red") == copy_key("ACME MUG - red")
    assert all(by_hash(f"{text.upper()}!") for text in HELD_OUT)


def test_imported_labels_are_held_out_by_hash_unless_the_starter_has_seen_them(project):
    stock(project, training=3, held_out=3)
    training, evaluation = sides(project, seen=[HELD_OUT[0]])
    assert evaluation == set(HELD_OUT[1:3])
    assert training == {*TRAINING[:3], HELD_OUT[0]}


def test_of_peoples_labels_only_the_random_share_is_held_out(project, ana):
    add_title(project, HELD_OUT[0], reason=Reason.UNCERTAIN)
    add_title(project, TRAINING[0], reason=Reason.RANDOM)
    label_next(project, ana, 2)
    assert sides(project) == [{HELD_OUT[0]}, {TRAINING[0]}]


def test_a_copy_goes_to_the_side_of_the_title_that_came_first(project, rui):
    stock(project, training=1, held_out=1)
    sides(project)
    for text, reason in ((TRAINING[0], Reason.RANDOM), (HELD_OUT[0], Reason.UNCERTAIN)):
        answers.decide(add_title(project, text.upper(), reason=reason), rui, LABELS[text])
    assert sides(project) == [{text, text.upper()} for text in (TRAINING[0], HELD_OUT[0])]


def test_a_title_keeps_its_side_when_it_is_labelled_again(project, ana):
    item = add_title(project, HELD_OUT[0], LABELS[HELD_OUT[0]])
    sides(project)
    queue.offer([item.pk], Reason.SENT_BACK, queue.SENT_BACK)
    label_next(project, ana, 1)
    assert sides(project) == [set(), {HELD_OUT[0]}]


def test_disputed_deleted_and_merely_suggested_labels_stay_out(project, page_project):
    for text, state in (("Acme mug", Item.State.DISPUTED), ("Acme cup", Item.State.DELETED)):
        item = add_title(project, text, spans(text, BN="Acme"))
        Item.everything.filter(pk=item.pk).update(state=state)
    add_title(project, "Acme jug", suggestion=spans("Acme jug", BN="Acme"))
    add_page(page_project, label=node_value([], off_topic=True))
    assert sides(project) == sides(page_project) == [set(), set()]


def test_pages_are_split_by_interest_from_the_third_interest_on(page_project):
    def add(*interests):
        for interest in interests:
            add_page(page_project, label=node_value([3]), interest=interest)

    add("hiking", "baking")
    assert sides(page_project) == [{"hiking", "baking"}, set()]
    add("camping", "bird watching")
    assert sides(page_project, seen=["camping"])[1] == {"bird watching"}
    add("Bird-Watching", "sewing")
    assert sides(page_project)[1] == {"bird watching", "Bird-Watching"}


def test_not_all_interests_that_are_new_to_the_starter_are_kept_from_training(page_project):
    known, new = [f"hobby {n}" for n in range(16)], {"bees", "darts", "kites", "pottery"}
    for interest in (*known, *new):
        add_page(page_project, label=node_value([3]), interest=interest)
    training, evaluation = sides(page_project, seen=known)
    assert len(training & new) == len(evaluation) == 2
