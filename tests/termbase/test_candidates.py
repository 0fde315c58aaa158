import pytest

from annotation.models import Item, Reason, Webhook
from jobs.models import Job
from termbase import blocking, candidates, decisions, editing
from termbase.candidates import Sighting, Verdict, add_candidates, ranked, record_verdicts
from termbase.costs import record_cost
from termbase.dictionaries import dictionary_of, matcher_for, terms_of
from tests.factories import add_title, spans


def seen(item, text, type="PC", confidence=0.8):
    return Sighting(text, type, item.industry, item.pk, confidence, item.quantity)


@pytest.fixture
def saw(project):
    """A candidate, found in one title."""
    add_candidates(project, [seen(add_title(project, "Ryobi table saw"), "table saw")])
    return ranked(project).get()


def state(term):
    term.refresh_from_db()
    return term.state


def test_sightings_group_by_folded_text_and_rank_by_clicks(project):
    a, b, c = (add_title(project, f"title {n}", quantity=n) for n in (5, 7, 10))
    sightings = [seen(a, "Table Saw", confidence=0.6), seen(b, "table saw"), seen(c, "drill")]
    assert (add_candidates(project, sightings), add_candidates(project, sightings)) == (2, 0)
    assert [(t.key, t.quantity) for t in ranked(project)] == [("table saw", 12), ("drill", 10)]
    first = ranked(project)[0]
    assert first.confidence == pytest.approx(0.7)
    assert candidates.examples(project, [first]) == {first.pk: [b, a]}


def test_what_the_dictionary_has_had_or_blocks_is_no_candidate(project, accepted, ada):
    accepted("drill")
    decisions.retire(project, [accepted("fax", industry="HG").pk], ada)
    blocking.block(project, ["Christmas"])
    item = add_title(project, "x", industry="HG")
    texts = ["DRILL", "fax", "christmas", "x" * 201, " "]
    assert add_candidates(project, [seen(item, text) for text in texts]) == 0
    assert add_candidates(project, [seen(item, "drill", "BN")]) == 1


def test_titles_without_an_industry_make_no_second_candidate(project):
    home, food, plain = (add_title(project, "x", industry=code) for code in ("HG", "FD", "na"))
    add_candidates(project, [seen(plain, "pot"), seen(home, "pot"), seen(plain, "mat")])
    assert [(t.key, t.industry, t.quantity) for t in ranked(project)] == [
        ("pot", "HG", 2),
        ("mat", "na", 1),
    ]
    assert add_candidates(project, [seen(plain, "pot"), seen(home, "mat")]) == 0
    assert add_candidates(project, [seen(food, "pot")]) == 1


def test_a_candidate_goes_to_one_batch_at_a_time(project, saw):
    assert (candidates.mark_asked([saw.pk]), candidates.mark_asked([saw.pk])) == ([saw.pk], [])
    candidates.release([saw.pk])
    assert list(ranked(project)) == [saw]


def test_the_crowds_yes_waits_for_a_person(project, saw, ada):
    cost = record_cost(project, "batch-1", "Batch 1", 30)
    record_verdicts(project, [Verdict(saw.pk, True, 0.9, [("w1", "Likely")])], cost)
    assert (state(saw), saw.cost, saw.crowd_answers) == ("review", cost, [["w1", "Likely"]])
    assert not matcher_for(project)
    decisions.accept(project, [saw.pk], ada)
    assert matcher_for(project).types_of("Table saw") == ("PC",)
    assert candidates.counts(project)["accepted"] == 1


def test_a_rejection_puts_the_title_at_the_head_of_the_queue_once(project, saw, ana):
    add_title(project, "A far more popular title", quantity=10**6)
    assert record_verdicts(project, [Verdict(saw.pk, False, 0.9)]) == 1
    assert record_verdicts(project, [Verdict(saw.pk, False, 0.9)]) == 0
    first = Item.objects.order_by("-priority").first()
    assert (first.text, first.reason) == ("Ryobi table saw", Reason.CROWD_REJECTED)
    assert first.reason_detail == "“table saw” as product category."


def test_the_limit_is_spread_over_the_rejected_terms(project):
    items = [add_title(project, f"{word} {n}") for word in ("foo", "bar") for n in range(3)]
    add_candidates(project, [seen(item, item.text[:3]) for item in items])
    verdicts = [Verdict(term.pk, False, 1) for term in ranked(project)]
    assert record_verdicts(project, verdicts, return_limit=2) == 2
    back = Item.objects.filter(reason=Reason.CROWD_REJECTED)
    assert sorted(item.text[:3] for item in back) == ["bar", "foo"]


def test_a_title_that_a_person_has_corrected_does_not_come_back(project):
    wrong = add_title(project, "Acme mug", spans("Acme mug", PC="Acme"))
    fixed = add_title(project, "Acme cup", spans("Acme cup", BN="Acme"))
    add_candidates(project, [seen(wrong, "Acme"), seen(fixed, "Acme")])
    record_verdicts(project, [Verdict(ranked(project).get().pk, False, 1)])
    assert list(Item.objects.filter(state="open")) == [wrong]


def test_the_crowd_never_overrides_a_person(project, saw, ada):
    candidates.mark_asked([saw.pk])
    decisions.accept(project, [saw.pk], ada)
    assert record_verdicts(project, [Verdict(saw.pk, False, 1)]) == 0
    candidates.withdraw_verdicts([saw.pk])
    assert state(saw) == "accepted"


def test_a_rejected_term_is_asked_again_only_if_reopened_or_withdrawn(project, saw, ada):
    verdict = Verdict(saw.pk, False, 1)
    record_verdicts(project, [verdict])
    assert add_candidates(project, [seen(Item.objects.get(), "table saw")]) == 0
    candidates.withdraw_verdicts([saw.pk])
    assert state(saw) == "asked"
    record_verdicts(project, [verdict])
    decisions.reopen(project, [saw.pk], ada)
    record_verdicts(project, [verdict])
    assert state(saw) == "candidate"


@pytest.mark.parametrize("decide", [decisions.accept, decisions.reject])
def test_a_decision_can_be_undone(project, saw, ada, decide):
    record_verdicts(project, [Verdict(saw.pk, True, 1)])
    decide(project, [saw.pk], ada)
    assert decisions.restore(project, [saw.pk], ada) == 1
    assert (state(saw), saw.decided_by, saw.accepted_at) == ("review", None, None)
    assert not matcher_for(project)


def test_correcting_a_candidate_to_a_known_term_keeps_one_term(project, saw, accepted, ada):
    line = accepted("table saw", "PL")
    assert editing.edit(project, saw, ada, type="PL") == line
    assert (state(saw), line.evidence.count()) == ("rejected", 1)


def test_another_projects_terms_cannot_be_decided(project, page_project, saw, ada):
    assert decisions.accept(page_project, [saw.pk], ada) == 0
    assert terms_of(project).get().state == "candidate"


def test_webhooks_hear_once_of_each_term_that_enters_the_dictionary(project, saw, accepted, ada):
    Webhook.objects.create(project=project, url="http://127.0.0.1/", events=["terms.accepted"])
    for _ in range(2):
        decisions.accept(project, [saw.pk], ada)
        accepted("Ryobi", "BN")
    queued = Job.objects.filter(name="annotation.webhook").order_by("pk")
    told = [term["text"] for job in queued for term in job.args["message"]["data"]["terms"]]
    assert told == ["table saw", "Ryobi"]


def test_only_a_change_in_what_matches_starts_prelabelling_again(project, saw, ada):
    def renews(action, *args, **changes):
        before = dictionary_of(project).revision
        action(project, *args, **changes)
        return dictionary_of(project).revision != before

    assert not renews(editing.edit, saw, ada, type="PL")
    for action in (decisions.reject, decisions.restore, decisions.retire):
        assert not renews(action, [saw.pk], ada)
    assert renews(decisions.accept, [saw.pk], ada)
    assert renews(decisions.restore, [saw.pk], ada)
    assert renews(editing.add_terms, [editing.NewTerm("table saw", "PL")], ada)
    assert not renews(editing.add_terms, [editing.NewTerm("table saw", "PL")], ada)
    assert not renews(editing.edit, saw, ada, url="https://s.example/")
    assert renews(editing.edit, saw, ada, type="PC")
    assert renews(decisions.retire, [saw.pk], ada)


@pytest.mark.parametrize("decide", [decisions.accept, decisions.reject])
def test_undoing_a_decision_does_not_put_words_in_the_crowds_mouth(project, saw, ada, decide):
    candidates.mark_asked([saw.pk])
    decide(project, [saw.pk], ada)
    decisions.restore(project, [saw.pk], ada)
    assert state(saw) == "candidate"
