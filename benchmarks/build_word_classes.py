"""Rebuild the word classes that ship with tagshelf: python -m benchmarks.build_word_classes

Each entry of the encoder's vocabulary is embedded alone and clustered at several sizes. No title
and no label is read. Title models depend on the result, so raise their format version with it.
"""

from pathlib import Path

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoTokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SIZES = (40, 150, 500, 1500)
TARGET = Path(__file__).parents[1] / "learning/titles/data/word-classes.npz"


def main() -> None:
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    vocabulary = tokenizer.get_vocab()
    words = sorted(word for word in vocabulary if word.isalpha() and word.isascii())
    rows = [[tokenizer.cls_token_id, vocabulary[word], tokenizer.sep_token_id] for word in words]
    with torch.inference_mode():
        batches = [encoder(ids).last_hidden_state.mean(1) for ids in torch.tensor(rows).split(512)]
    vectors = normalize(PCA(96, random_state=0).fit_transform(torch.cat(batches).numpy()))
    classes = [KMeans(size, max_iter=25, random_state=0).fit_predict(vectors) for size in SIZES]
    np.savez_compressed(TARGET, words=np.array(words, "S"), classes=np.array(classes, np.int16).T)


if __name__ == "__main__":
    main()
