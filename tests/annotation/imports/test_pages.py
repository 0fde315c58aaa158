import pytest

from annotation import dom
from annotation.formats.writers import zip_chunks
from annotation.imports import reports, runs
from annotation.imports.pages import add_page
from annotation.models import PageBody
from foundation.errors import Refused
from tests.annotation.imports.files import PAGE, bring, column, problems, take_back, warc

NODES = "node_id,parent_id,tag,text,label\n0,,ROOT,,n\n4,0,li,Tent,y\n9,0,p,Enjoy,n\n"
JAPANESE = "<p>テントと寝袋</p>"


def test_a_page_keeps_its_bytes_and_is_one_item_for_each_interest(page_project):
    bring(page_project, PAGE, "a.html", interest=" Camping")
    again = bring(page_project, PAGE + b"<script>1</script>", "b.html", interest="camping")
    bring(page_project, PAGE, "a.html")
    assert again.counts["existing"] == 1
    assert column(page_project, "text", "interest") == [
        ("Café kit", "camping"), ("Café kit", "café kit")
    ]  # fmt: skip
    assert PageBody.objects.first().html == PAGE


@pytest.mark.parametrize(
    ("typed", "interests"), [("", ["winter camping", "school trip"]), ("Gear", ["gear", "gear"])]
)
def test_each_page_gets_the_typed_interest_or_else_its_own_name(page_project, typed, interests):
    files = {
        "a.html": b"<title>Winter  Camping</title><p>Tent",
        "School_trip.html": b"<p>Lunch box",
    }
    archive = b"".join(zip_chunks((name, [data]) for name, data in files.items()))
    run = bring(page_project, archive, "all.zip", interest=typed)
    assert column(page_project, "interest") == interests
    assert bool(reports.remarks(run)) == (not typed)


def test_one_bad_page_in_a_zip_does_not_stop_the_others(page_project):
    files = {"a.html": PAGE, "empty.html": b"<html></html>", "a.png": b"", "t.txt": b"Mug"}
    archive = b"".join(zip_chunks((name, [data]) for name, data in files.items()))
    run = bring(page_project, archive, "all.zip")
    assert (run.counts["added"], run.counts["refused"]) == (1, 2)
    assert [each.file for each in run.problems.order_by("pk")] == [
        "all.zip/empty.html", "all.zip/t.txt"
    ]  # fmt: skip


@pytest.mark.parametrize("packed", [False, True])
def test_a_warc_gives_the_html_that_was_served_in_the_encoding_it_declares(page_project, packed):
    archive = warc(
        ("https://a.example/", "200 OK", "text/html; charset=Shift_JIS", JAPANESE.encode("cp932")),
        ("https://a.example/gone", "404 Not Found", "text/html", PAGE),
        ("https://a.example/logo", "200 OK", "image/png", b"png"),
        gzip=packed,
    )
    bring(page_project, archive, "crawl.warc.gz" if packed else "crawl.warc")
    body = PageBody.objects.get()
    leaf = body.tree[-1]
    assert (body.url, leaf.text) == ("https://a.example/", "テントと寝袋")
    assert dom.resolve(body.html, body.locators[str(leaf.id)]) == leaf.text


def test_a_warc_cut_short_gives_no_half_page(page_project):
    archive = warc(*((f"https://a.example/{n}", "200 OK", "text/html", PAGE) for n in range(2)))
    run = bring(page_project, archive[:-40], "a.warc")
    assert run.counts["added"] == 1
    assert "cut short from record 2" in problems(run)[0][1]


def test_a_webpt_folder_brings_interests_urls_and_labels(page_project, tmp_path):
    (tmp_path / "csv").mkdir()
    (tmp_path / "csv" / "7.csv").write_text(NODES)
    (tmp_path / "split-0.json").write_text('{"train": []}')
    (tmp_path / "meta.csv").write_text(
        "file_id,concept,url\n7,camping,https://a.example\n8,golf,\n"
    )
    run = runs.import_now(page_project, [tmp_path])
    assert column(page_project, "interest", "body__url", "label__value") == [
        ("camping", "https://a.example", {"nodes": [4], "off_topic": False})
    ]
    assert problems(run) == [("", "meta.csv lists this file, but it is missing.")]
    take_back(run)
    assert not PageBody.objects.exists()


def test_a_fetched_page_is_added_once(page_project, project):
    first, is_new = add_page(page_project, PAGE, url="https://a.example/1", interest="Camping")
    assert is_new
    assert add_page(page_project, PAGE, url="https://a.example/2", interest="camping") == (
        first, False
    )  # fmt: skip
    with pytest.raises(Refused):
        add_page(project, PAGE, url="https://a.example/1", interest="camping")


@pytest.mark.parametrize(
    ("head", "url"),
    [
        ('<link rel="canonical" href="https://a.example/kit">', "https://a.example/kit"),
        ('<meta property="og:url" content="http://b.example">', "http://b.example"),
        ('<link rel="canonical" href="/kit">', ""),
    ],
)
def test_a_saved_page_has_the_address_that_it_states(page_project, head, url):
    bring(page_project, f"<html><head>{head}</head><p>Tent", "a.html")
    assert PageBody.objects.get().url == url
