from termbase.linker.terms_file import read_lexicon


def test_a_table_without_any_url_says_why_nothing_is_linked(tmp_path):
    path, warnings = tmp_path / "terms.csv", []
    path.write_text("term,type,url\nsofa,PC,\n")
    read_lexicon(path, warnings.append)
    path.write_text("term,type,url\nsofa,PC,\nlamp,PC,https://shop.example/lamp\n")
    read_lexicon(path, warnings.append)
    assert [each.split(" to link")[0] for each in warnings] == ["No term in terms.csv has a URL"]
