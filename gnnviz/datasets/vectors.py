"""Pretrained vectors for a task's words."""

import io
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from traceback import format_exception

import numpy as np

from gnnviz.datasets import glove
from gnnviz.datasets.downloaded import download
from gnnviz.errors import GnnvizError, about
from gnnviz.params import quoted

GIVEN = "GNNVIZ_VECTORS"  # the variable that --vectors sets. No page or link can name a path.
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.txt)(?<!\.vec)")
_TABLE_NAME = re.compile(r"(^|\.)(word_embeddings|wte|embed_tokens|shared)\.weight$")
_SPREAD = 0.38  # GloVe's, so that one recipe suits every source
_GLOVE_OFFSET = 4  # rows of SICK's table that are not words


def vectors_for(kind: str, vocabulary: tuple[str, ...]) -> np.ndarray:
    """[words, width], with zeros for a word that the source lacks."""
    source = {"minilm": MINILM, "given": os.environ.get(GIVEN)}.get(kind, kind)
    if not source:
        raise GnnvizError(
            "No word vectors were given. Start gnnviz with --vectors FILE, or choose other vectors."
        )
    return _table(source, vocabulary)


def offer(source: str) -> None:
    """Make a GloVe file, or a model on Hugging Face, the vectors that are called given."""
    if not os.path.isfile(source) and not _HUB_NAME.fullmatch(source):  # noqa: PTH113
        raise GnnvizError(
            f"{quoted(source, 200)} is neither a file nor a model's name such as {MINILM}."
        )
    os.environ[GIVEN] = source


@lru_cache(maxsize=4)
def _table(source: str, vocabulary: tuple[str, ...]) -> np.ndarray:
    with about(Path(source).name):
        if source == "sick-glove":
            known = _sick_glove()
        elif _HUB_NAME.fullmatch(source) and not Path(source).exists():
            known = _from_hub(source, vocabulary)
        else:
            known = _from_file(source, vocabulary)
        found = {
            row: known[matches[0]]
            for row, word in enumerate(vocabulary)
            if (matches := [form for form in _forms(word) if form in known])
        }
        rows = np.array(list(found.values()), dtype=float)
        if not rows.any() or not np.isfinite(spread := rows.std()):
            raise GnnvizError("It has no usable vector for any word of this data. Choose another.")
    table = np.zeros((len(vocabulary), rows.shape[1]), dtype=np.float32)
    table[list(found)] = rows * (_SPREAD / (spread or 1))
    return table


def _forms(word: str) -> tuple[str, ...]:
    return word, word.lower(), word.capitalize(), word.upper()


def _from_file(path: str, vocabulary: tuple[str, ...]) -> Mapping[str, np.ndarray]:
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as lines:
            return glove.read(lines, {form for word in vocabulary for form in _forms(word)})
    except OSError as error:
        raise GnnvizError(f"It cannot be read: {error.strerror}.") from None


def _sick_glove() -> Mapping[str, np.ndarray]:
    import torch

    files = download.fetch("sick-glove")
    table = torch.load(io.BytesIO(files["sick_embed.pth"]), weights_only=True).numpy()
    return dict(zip(files["sick.vocab"].decode().split(), table[_GLOVE_OFFSET:], strict=True))


def _from_hub(name: str, vocabulary: tuple[str, ...]) -> Mapping[str, np.ndarray]:
    """The mean of the input embeddings of each word's pieces. None of the model's code is run."""
    try:
        from huggingface_hub import hf_hub_download
        from safetensors import safe_open
        from tokenizers import Tokenizer
    except ImportError:
        raise GnnvizError('These vectors need an extra: pip install "gnnviz[vectors]".') from None
    try:
        tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
        with safe_open(hf_hub_download(name, "model.safetensors"), "pt") as weights:
            (key, *_) = filter(_TABLE_NAME.search, weights.keys())
            table = weights.get_tensor(key).float().numpy()
    except Exception as error:  # the hub, the network and each reader have errors of their own
        if "CERTIFICATE_VERIFY_FAILED" in "".join(format_exception(error)):
            cause = download.untrusted("SSL_CERT_FILE")
            raise GnnvizError(f"It could not be had from Hugging Face: {cause}.") from None
        raise GnnvizError(
            f"Its tokenizer.json and its word embeddings in model.safetensors could not be had "
            f"from Hugging Face ({type(error).__name__}). Check the name and the network."
        ) from None
    pieces = {
        word: tokenizer.encode(f" {word}", add_special_tokens=False, padding=None).ids
        for word in vocabulary
    }
    return {word: table[ids].mean(axis=0) for word, ids in pieces.items() if ids}
