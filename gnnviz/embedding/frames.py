"""Pictures in a row, each begun from the one before, so that points glide and do not jump."""

from typing import NamedTuple

import numpy as np

from gnnviz.embedding.health import Activations
from gnnviz.embedding.pca import pca
from gnnviz.embedding.picture import Picture
from gnnviz.embedding.quality import Quality, quality
from gnnviz.embedding.tsne import tsne


class Method(NamedTuple):
    name: str = "PCA"  # or "t-SNE"
    perplexity: float = 30
    seed: int = 0


class Frame(NamedTuple):
    picture: Picture
    quality: Quality | None


def frame_of(
    layer: Activations, start: np.ndarray | None, method: Method, classes: np.ndarray | None
) -> Frame:
    """`start` is the last picture before this one. Without `classes`, nothing is measured."""
    if method.name == "PCA":
        picture = pca(layer, start)
    else:
        picture = tsne(layer, method.perplexity, method.seed, start)
    points = picture.points
    measured = None if points is None or classes is None else quality(layer, points, classes)
    return Frame(picture, measured)
