import pytest

from foundation.errors import Refused
from learning import folders


def write(folder, content="weights", version=1):
    with folders.writing(folder, "titles", version, {"content": content}) as draft:
        (draft / "weights").write_text(content)


def test_a_model_replaces_a_model_only_once_it_is_whole(tmp_path):
    write(tmp_path / "model", "old")
    with pytest.raises(OSError), folders.writing(tmp_path / "model", "titles", 1, {}):
        raise OSError("disk full")
    assert folders.read(tmp_path / "model", "titles", 1) == {"content": "old"}
    write(tmp_path / "model", "new")
    assert folders.read(tmp_path / "model", "titles", 1) == {"content": "new"}
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_of_other_things_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(Refused, match="not a tagshelf model"):
        write(tmp_path)
    assert (tmp_path / name).read_text() == "{}"


def test_a_file_kept_beside_a_model_is_never_lost(tmp_path):
    write(tmp_path / "model")
    (tmp_path / "model" / "notes.txt").touch()
    with pytest.raises(Refused, match=r"notes\.txt"):
        write(tmp_path / "model")


def test_newer_foreign_and_damaged_models_are_refused_by_name(tmp_path):
    write(tmp_path / "model", version=2)
    with pytest.raises(Refused, match="Upgrade tagshelf"):
        folders.read(tmp_path / "model", "titles", 1)
    with pytest.raises(Refused, match="not a pages model"):
        folders.read(tmp_path / "model", "pages", 2)
    (tmp_path / "model" / "weights").write_text("weigh")
    with pytest.raises(Refused, match="damaged: weights"):
        folders.read(tmp_path / "model", "titles", 2)
