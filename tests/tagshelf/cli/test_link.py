import pytest
from click.testing import CliRunner

from tagshelf.cli import main

TERMS = "term,type,url\nRyobi,BN,https://s.example/r\ncafetière,PC,https://s.example/c\n"


@pytest.fixture
def link(tmp_path):
    def run(page, terms=TERMS, *options):
        (tmp_path / "page.html").write_bytes(page)
        (tmp_path / "terms.csv").write_text(terms, encoding="utf-8")
        files = [str(tmp_path / "page.html"), "--terms", str(tmp_path / "terms.csv")]
        return CliRunner().invoke(main, ["link", *files, *options])

    return run


@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        ("\ufeff", "utf-8"),
        ("\ufeff", "utf-16be"),
        ("", "cp1252"),
        ("<meta charset=latin1>", "cp1252"),
    ],
)
def test_the_page_comes_back_in_its_own_bytes(link, start, encoding):
    result = link(f"{start}<p>“A cafetière”\r\n".encode(encoding))
    anchor = '<a href="https://s.example/c" rel="sponsored">cafetière</a>'
    assert result.stdout_bytes == f"{start}<p>“A {anchor}”\r\n".encode(encoding)
    assert result.stderr == "Added 1 link.\n"


def test_an_empty_page_stays_empty(link):
    result = link(b"")
    assert (result.exit_code, result.stdout_bytes) == (0, b"")


def test_terms_may_be_saved_as_a_spreadsheet_saves_them(link):
    terms = "My terms\n\nURL;Term;Type\nhttps://s.example/r;RYOBI;brand\n;;\n"
    assert link(b"A Ryobi.", terms).stdout == link(b"A Ryobi.").stdout != "A Ryobi."


def test_a_url_that_is_not_http_is_named_and_not_used(link):
    result = link(b"A Ryobi.", "term,type,url\nRyobi,BN,javascript:alert(1)\n")
    assert result.stdout == "A Ryobi."
    assert "terms.csv, line 2: the URL is not http" in result.stderr


def test_an_unknown_type_stops_with_its_line(link):
    result = link(b"A Ryobi.", "term,type,url\nRyobi,XX,https://s.example\n")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "line 2: The type “XX” is unknown" in result.stderr


def test_the_options_are_the_rules(link):
    assert link(b"Ryobi, Ryobi", TERMS, "--first-only").stdout.count("<a ") == 1
    assert link(b"Ryobi, Ryobi", TERMS, "--max-links", "0").stdout == "Ryobi, Ryobi"
    terms = "term,type,url,industry\ndrill,PC,https://s.example,HG\n"
    assert "<a " not in link(b"Where is the drill?", terms).stdout
    assert "<a " in link(b"Where is the drill?", terms, "--industry", "hg").stdout
