import pytest

from annotation import assignments, projects
from annotation.formats import sources
from annotation.imports import categories, reports, runs, staging
from annotation.imports.options import Options
from annotation.models import Annotation, Item
from foundation.errors import Refused
from jobs.models import Job
from tests.annotation.imports.files import bring, column, problems, source, terms
from tests.factories import add_title, spans

FEED = "id,title,brand,category\n1,Mug,Acme,Kitchen\n2,Mug,Bolt,Phones\n3,Rain Jacket,,Clothing\n"


@pytest.fixture(autouse=True, params=[2, 2000], ids=["small batches", "one batch"])
def batch_size(request, monkeypatch):
    monkeypatch.setattr(staging, "BATCH_TITLES", request.param)


def shop(project):
    rows = project.products.order_by("pk")
    return list(rows.values_list("source_id", "item__text", "brand"))


def labelled(text, **words):
    return {"text": text, **spans(text, **words)}


def test_equal_titles_in_one_industry_are_one_item_whose_clicks_add_up(project):
    run = bring(project, "title,industry,clicks\nMug,HG,2\nmug,HG,\nMug,FD,5\nMug,HG,3\n")
    assert column(project, "text", "industry", "quantity") == [
        ("Mug", "HG", 5), ("mug", "HG", 1), ("Mug", "FD", 5)
    ]  # fmt: skip
    assert reports.summary(run) == (
        "3 added, 0 already there, 1 repeated within the import, 0 refused."
    )


def test_the_second_upload_of_a_file_adds_none_and_says_so(project):
    table = "id,title,clicks\n1,Mug,2\n2,Desk,4\n3,Mug,3\n"
    bring(project, table)
    again = bring(project, table)
    assert reports.summary(again) == "0 added, 3 already there, 0 refused."
    assert not any(
        count for name, count in again.counts.items() if name not in ("rows", "existing")
    )
    assert column(project, "quantity") == [5, 4]
    assert project.products.count() == 3


def test_codes_and_brands_stay_as_written(project):
    bring(project, "gtin,title,brand\n00012345678905,NA,NA\n2,None,None\n")
    assert shop(project) == [("00012345678905", "NA", "NA"), ("2", "None", "None")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", "title\nCafé\n"), ("a.jsonl", '{"text": "Café"}'), ("a.conll", "Café\tB-BN\n")],
)
def test_every_encoding_keeps_its_accents(project, encoding, name, text):
    bring(project, text.encode(encoding), name)
    assert column(project, "text") == ["Café"]


def test_rows_with_unmatched_inch_marks_stay_two_items(project):
    bring(project, 'title\n"27 Monitor\nStand 12" Tall\n', "a.tsv")
    assert column(project, "text") == ['"27 Monitor', 'Stand 12" Tall']


def test_bad_rows_are_reported_by_line_and_nothing_else_is_lost(project):
    def row(text, *span, **more):
        return {"text": text, "spans": [list(span)], **more}

    run = bring(
        project,
        [
            row("Oak Mug", 0, 99, "BN"),
            row("Elm Mug", 0, 3, "ZZ"),
            row("Ash Mug", 2, 2, "BN"),
            row("Fir Mug", 0, 3, "BN", industry="XX"),
            row("Yew Mug", 0, 3, "BN"),
        ],
    )
    assert terms(project) == {"Yew Mug": [("Yew", "BN")]}
    assert [place for place, _ in problems(run)] == ["line 1", "line 2", "line 3", "line 4"]
    for (_, reason), cause in zip(problems(run), ["0–99", "“ZZ”", "2–2", "“XX”"], strict=True):
        assert cause in reason
    assert (run.counts["refused"], run.unknown_labels) == (4, ["ZZ"])


def test_a_file_that_breaks_half_way_adds_nothing(project):
    files = [source("Mug\n", "a.txt"), source('["A", "B", "C", "D", "E', "b.json")]
    run = runs.import_now(project, files)
    assert (run.state, run.batches.count(), column(project, "text")) == ("failed", 0, [])
    assert run.error.startswith("b.json: The JSON breaks")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("title\n", "a.csv", "holds no titles"),
        ("title,clicks\nMug,many\n", "a.csv", "Every row was refused"),
        ("<html><p>Tent</p>", "a.html", "holds web pages"),
        ("node_id,parent_id,tag,text\n0,,li,Tent\n", "a.csv", "holds web pages"),
        (b"\xd0\xcf\x11\xe0", "a.xls", "Save it as CSV"),
    ],
)
def test_a_file_with_nothing_usable_fails_with_the_cause(project, content, name, cause):
    assert cause in bring(project, content, name).error


def test_each_of_a_shops_products_is_kept_though_they_share_a_title(project):
    bring(project, FEED)
    assert column(project, "text", "industry") == [("Mug", "HG"), ("Rain Jacket", "FS")]
    assert shop(project) == [("1", "Mug", "Acme"), ("2", "Mug", "Bolt"), ("3", "Rain Jacket", "")]


def test_a_later_feed_updates_its_products(project):
    bring(project, FEED)
    run = bring(project, "id,title,brand\n1,Big Mug,\n3,Rain Jacket,Pellow\n")
    assert shop(project) == [
        ("1", "Big Mug", "Acme"), ("2", "Mug", "Bolt"), ("3", "Rain Jacket", "Pellow")
    ]  # fmt: skip
    assert run.counts["products_updated"] == 2


def test_equal_ids_of_different_feeds_are_different_products(project):
    bring(project, "ID,Type,Name\n1,simple,Mug\n")
    bring(project, "Product ID,title\n1,Phone\n")
    assert shop(project) == [("1", "Mug", ""), ("1", "Phone", "")]


def test_an_import_leaves_pre_labels_and_candidate_terms_to_jobs(project):
    bring(project, FEED)
    waiting = Job.objects.filter(state="queued", project_id=project.pk)
    assert {"learning.prelabel", "termbase.from_products"} <= {job.name for job in waiting}


def test_a_click_log_sets_quantities_by_id_and_moves_titles_up(project, ana):
    bring(project, FEED)
    run = bring(project, "id,clicks\n1,10\n3,900\n9,1\n2,5\n")
    assert column(project, "quantity") == [15, 900]
    assert [place for place, _ in problems(run)] == ["line 4"]
    project.refresh_from_db()
    assert assignments.take(project, ana)[0].item.text == "Rain Jacket"


def test_a_click_log_by_title_finds_titles_in_any_industry(project):
    bring(project, FEED)
    bring(project, "title,clicks\nMug,7\nUnheard of,3\n", clicks_only=True)
    assert column(project, "text", "quantity") == [("Mug", 7), ("Rain Jacket", 1)]


def test_the_industry_option_serves_rows_that_name_none(project):
    bring(project, "title,industry,category\nA,BK,\nB,,Phones\n", industry="pt")
    assert column(project, "industry") == ["BK", "PT"]
    with pytest.raises(Refused, match="“XX” is unknown"):
        bring(project, "title\nA\n", industry="XX")


def test_an_admins_industry_moves_titles_and_holds_for_later_imports(project):
    bring(project, "title,category\nTent,Outdoor\nMug,Kitchen\n")
    assert [category.name for category in categories.unplaced(project)] == ["Outdoor"]
    categories.set_industry(project, "outdoor", "SF")
    assert categories.move_titles(project, "Outdoor", "na", lambda share: None) == 1
    bring(project, "title,category\nTent,Outdoor\nStove,Outdoor > Kitchen\n")
    assert column(project, "text", "industry") == [("Tent", "SF"), ("Mug", "HG"), ("Stove", "SF")]


def test_labels_cover_only_the_types_that_their_file_uses(project):
    first = source([labelled("Acme Mug", BN="Acme"), labelled("Note"), labelled("Cup", PC="Cup")])
    runs.import_now(project, [first, source([labelled("Red Pan", PF="Red")])])
    bring(project, [labelled("Bolt Pan", BN="Bolt")], all_types=True)
    assert column(project, "label__covers") == [["PC", "BN"]] * 3 + [["PF"], None]
    assert set(column(project, "state", "slots")) == {("done", 0)}


def test_foreign_labels_are_mapped_by_name_or_by_choice(project):
    row = labelled("Acme Red Mug 2020", Brand="Acme", COLOR="Red", THING="Mug", DATE="2020")
    bring(project, [row], labels={"THING": "pc", "DATE": ""})
    assert terms(project) == {row["text"]: [("Acme", "BN"), ("Red", "PF"), ("Mug", "PC")]}


def test_an_imported_label_fills_a_gap_but_never_replaces_a_label(project):
    add_title(project, "Acme Mug", spans("Acme Mug", PC="Mug"))
    add_title(project, "Acme Pan")
    run = bring(project, [labelled("Acme Mug", BN="Acme"), labelled("Acme Pan", BN="Acme")])
    assert terms(project) == {"Acme Mug": [("Mug", "PC")], "Acme Pan": [("Acme", "BN")]}
    assert [place for place, _ in problems(run)] == ["line 1"]


def test_predictions_are_suggestions_served_least_sure_first(project, ana):
    def row(text, confidence):
        return {"text": text, "suggestion": {**spans(text, BN="Acme"), "confidence": confidence}}

    add_title(project, "Acme Pan")
    bring(project, [row("Acme Mug", 0.9), row("Acme Pan", 0.2), row("Acme Cup", 0.5)])
    assert not Annotation.objects.exists()
    project.refresh_from_db()
    served = assignments.take(project, ana, 3)
    assert [each.item.text for each in served] == ["Acme Pan", "Acme Cup", "Acme Mug"]
    assert served[0].prelabel["spans"] == [{"start": 0, "end": 4, "label": "BN", "confidence": 0.2}]


def test_a_title_that_was_deleted_stays_deleted_and_the_report_says_so(project):
    add_title(project, "Junk", state=Item.State.DELETED, slots=0)
    run = bring(project, "title\nJunk\n")
    assert (column(project, "text"), run.counts["deleted"]) == ([], 1)


def test_projects_do_not_share_titles_or_products(project):
    other = projects.create("Other", "titles")
    for each in (other, project):
        assert runs.import_now(each, [source(FEED)], options=Options()).counts["added"] == 2
    assert project.products.count() == 3


@pytest.mark.parametrize(
    ("first", "options"),
    [
        ({"spans": [{"start": 0, "end": 4, "label": "BN", "confidence": 0.8}]}, {}),
        (spans("Acme", ORG="Acme"), {"labels": {"ORG": ""}}),
        (spans("Acme", ORG="Acme"), {}),
        ({"spans": [], "covers": ["ORG"]}, {}),
    ],
)
def test_a_file_that_labels_none_of_the_projects_types_gives_no_labels(project, first, options):
    rows = [{"text": "Acme Mug", **first}, {"text": "Note", **first, "spans": []}]
    bring(project, rows, **options)
    assert "Note" in column(project, "text")
    assert not Annotation.objects.exists()


def test_characters_that_could_not_be_decoded_are_told_of(project):
    run = bring(project, "Mug\nCaf\ufffd\n", "a.txt")
    assert run.notes == {"Titles with a character that could not be decoded (\ufffd)": 1}


def test_a_large_project_is_filled_in_smaller_batches(project, monkeypatch):
    monkeypatch.setattr(staging, "BATCH_TITLES", 4)
    monkeypatch.setattr(staging, "HALF_BATCHES_FROM", 5)
    files = ["A\nB\nC\nD\n", "A\nB\nC\nD\nE\nF\n", "G\nH\nI\nJ\n"]
    assert [bring(project, file, "a.txt").batches.count() for file in files] == [1, 3, 2]


@pytest.mark.parametrize(
    ("other", "chosen", "clicks", "told"),
    [
        ("industry", {}, 7, "“Quantity” is read as clicks"),
        ("Price (EUR)", {}, 1, "“Quantity” is taken for stock and left out, as it stands beside"),
        ("SKU", {}, 1, "taken for stock"),
        ("SKU", {"quantity": "Quantity"}, 7, ""),
    ],
)
def test_a_quantity_is_clicks_unless_the_file_is_a_stock_list(project, other, chosen, clicks, told):
    table = f"title,{other},Quantity\nMug,,7\n"
    records = [{"title": "Cup", other: "", "Quantity": 7}]
    for content in (table, records):
        remarks = reports.remarks(bring(project, content, columns=chosen))
        assert [told in remark for remark in remarks] == ([True] if told else [])
    assert column(project, "quantity") == [clicks, clicks]


def test_a_stock_count_by_sku_is_no_click_log(project):
    assert "“qty” is taken for stock" in bring(project, "sku,qty\nA1,7\n").error


@pytest.mark.parametrize(("title", "encoding"), [("Café", "cp1252"), ("Чехол", "cp1251")])
def test_a_file_read_as_windows_1252_says_so(project, title, encoding):
    [remark] = reports.remarks(bring(project, f"title\n{title}\n".encode(encoding)))
    assert "Windows-1252" in remark


@pytest.mark.parametrize(
    ("title", "codec", "chosen"),
    [
        ("Чехол", "cp1251", "windows-1251"),
        ("①ソファ、ポット", "cp932", "sjis"),  # with the bytes of a backslash and a bar in it
        ("Café", "cp1252", "cp1252"),
        ("Café", "utf-8-sig", "utf8"),
        ("Чехол", "utf-16-le", "UTF-16LE"),
    ],
)
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.txt", "%s\n"), ("a.txt", "sku|title\n1|%s\n"), ("a.jsonl", '{"text": "%s"}')],
)
def test_a_file_is_read_in_the_chosen_encoding(project, title, codec, chosen, name, text):
    run = bring(project, (text % title).encode(codec), name, encoding=chosen)
    assert (column(project, "text"), reports.remarks(run)) == ([title], [])


def test_a_file_that_does_not_fit_the_chosen_encoding_is_refused_with_its_line(project):
    run = bring(project, "title\r\nMug\r\nÉclair\r\n".encode("cp1252"), encoding="UTF-8")
    assert "a.csv, line 3: a character is not UTF-8" in run.error
    assert column(project, "text") == []


def test_a_file_is_decoded_once(project, monkeypatch):
    data, decoded, real = b"Mug\n" * 5000, [], sources._decoded
    monkeypatch.setattr(sources, "_decoded", lambda each: decoded.append(each) or real(each))
    bring(project, data)
    assert decoded.count(data) == 1


def test_the_total_below_a_report_is_no_title(project):
    bring(project, "title,clicks\nMug,5\nSum,1\nCup,2\nGrand Total,8\n")
    assert column(project, "text") == ["Mug", "Sum", "Cup"]
