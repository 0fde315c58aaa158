from jobs.queueing import enqueue
from termbase import editing
from termbase.editing import NewTerm
from termbase.models import Dictionary, Term
from termbase.models.terms import TERMS_AT_ONCE


def test_a_large_dictionary_is_erased_by_a_job_after_its_project(project, page_project, run_jobs):
    editing.add_terms(page_project, [NewTerm("tent", "PC")], None)
    terms = [NewTerm(f"drill {number}", "PC") for number in range(TERMS_AT_ONCE + 1)]
    editing.add_terms(project, terms, None)
    Term.objects.filter(key="drill 99").update(merged_into=Term.objects.get(key="drill 0"))
    project.delete()
    assert Term.objects.count() == TERMS_AT_ONCE + 2
    enqueue("termbase.purge")
    run_jobs()
    assert [term.key for term in Term.objects.all()] == ["tent"]
    assert Dictionary.objects.get().owner == page_project
