"""The `best` preset, on a tiny encoder with random weights."""

import shutil
import string

import pytest

from annotation.spans import Title
from learning.errors import EncoderUnavailable
from learning.titles.analysis import evaluate
from learning.titles.model import TitleModel
from learning.titles.training import train


@pytest.fixture
def encoder_folder(tmp_path, monkeypatch):
    folder = tmp_path / "encoder"
    folder.mkdir()
    monkeypatch.setenv("TAGSHELF_TITLE_ENCODER", str(folder))
    return folder


def save_tiny_encoder(folder):
    from transformers import BertConfig, BertModel

    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder)


def test_a_best_model_needs_nothing_but_its_own_folder(encoder_folder, make_titles, tmp_path):
    save_tiny_encoder(encoder_folder)
    train(make_titles(30), "best").save(tmp_path / "model")
    shutil.rmtree(encoder_folder)
    model, test = TitleModel.load(tmp_path / "model"), make_titles(10, seed=1)
    assert evaluate(model, test).overall.f1 > 90
    odd = [Title(""), Title("\u200b \ud800"), Title("Acme Red Mug " * 100)]
    assert model.parse(odd)[2].spans[-1].start > 1000
    assert model.parse([Title("")])[0].spans == ()


def test_a_missing_encoder_fails_first_and_names_the_way_out(encoder_folder, make_titles):
    stages = []
    with pytest.raises(EncoderUnavailable, match="fast preset"):
        train(make_titles(12), "best", progress=lambda done, stage: stages.append(stage))
    assert stages == ["Loading the encoder"]
