from learning import candidates
from termbase.candidates import ranked
from termbase.editing import NewTerm, add_terms
from tests.factories import add_title, spans
from tests.learning.shop import run


def brands(project):
    return [(term.text, term.quantity) for term in ranked(project).filter(type="BN")]


def test_confident_new_terms_of_the_most_clicked_titles_are_ranked_by_quantity(
    project, monkeypatch
):
    monkeypatch.setattr(candidates, "PART", 2)
    clicks = {"Makita Drill": 30, "Bosch Drill": 20, "Bosch Kettle": 15, "Sony TV": 9, "Dell PC": 1}
    for text, quantity in clicks.items():
        add_title(project, text, quantity=quantity)
    add_terms(project, [NewTerm("sony", "BN")], None)
    assert run("candidates", project, limit=4).result["titles"] == 4
    assert brands(project) == [("Bosch", 35), ("Makita", 30)]
    assert not ranked(project).filter(confidence__lte=0.5)
    assert run("candidates", project, limit=4).result["candidates"] == 0


def test_nobody_is_paid_to_judge_a_term_that_the_label_contradicts(project):
    add_title(project, "Makita Drill", spans("Makita Drill", ME="Makita"))
    add_title(project, "Bosch Drill", spans("Bosch Drill", BN="Bosch"))
    run("candidates", project)
    assert brands(project) == [("Bosch", 1)]


def test_words_that_only_join_terms_are_no_candidates(project):
    add_title(project, "Makita Cordless Drill with Charger")
    run("candidates", project)
    assert brands(project) and not ranked(project).filter(key="with")
