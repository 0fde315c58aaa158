"""What reaches an annotator once the real pre-labelling job has run, with no label made yet."""

from django.urls import reverse

from jobs.queueing import enqueue
from termbase.editing import NewTerm, add_terms
from tests.factories import add_title, spans


def test_a_dictionary_term_suggests_a_span_in_another_case(project, as_user, ana, run_jobs):
    # With a type that the starter model does not know, the span can only be the dictionary's.
    project.term_types.all().delete()
    project.term_types.create(code="TOOL", name="tool", color="#009E73")
    add_terms(project, [NewTerm("drill", "TOOL")], None)
    add_title(project, "Cordless DRILL")
    enqueue("learning.prelabel", project.pk)
    run_jobs()
    (card,) = as_user(ana).post(reverse("api-take", args=[project.pk])).json()["next"]
    (span,) = card["prelabel"]["spans"]
    assert span.items() >= spans("Cordless DRILL", TOOL="DRILL")["spans"][0].items()
