"""A vector for each node's word: pretrained, learned, or the one corrected by the other."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import embedding_bag

from gnnviz.graphs.products import Features, Operator


@dataclass(frozen=True, eq=False)
class Lexicon:
    """What a network is told of a task's sentences."""

    trained: np.ndarray  # [words], whether each occurs in training
    vectors: np.ndarray | None = None  # [words, width], zero where the source lacks one
    paired: bool = False

    @property
    def known(self) -> np.ndarray:
        return self.trained if self.vectors is None else self.trained | self.vectors.any(axis=1)


class Words(nn.Module):
    """Only words that occur in training have weights. An unknown word's vector is zero."""

    def __init__(self, lexicon: Lexicon, width: int, tuned: bool, generator: Generator) -> None:
        super().__init__()
        self.given = None if lexicon.vectors is None else torch.from_numpy(lexicon.vectors)
        self.width = width if self.given is None else self.given.shape[1]
        self.trained = torch.from_numpy(lexicon.trained)
        self.rows = (self.trained.cumsum(0) - 1).clamp(min=0)
        start = torch.zeros(max(1, int(self.trained.sum())), self.width)
        if self.given is None:
            start.normal_(0, self.width**-0.5, generator=generator)
        self.learned = nn.Parameter(start) if tuned or self.given is None else None

    def forward(self, x: Features) -> Tensor:
        parts = [] if self.learned is None else [self._learned(x, self.learned)]
        if self.given is not None:
            parts.append(x @ self.given.to(parts[0].dtype if parts else self.given.dtype))
        return sum(parts[1:], parts[0])

    def _learned(self, x: Features, table: Tensor) -> Tensor:
        if not isinstance(x, Operator):  # an analysis wants a gradient by them
            return x @ (table[self.rows] * self.trained[:, None])
        # A sparse gradient, since a batch meets few of the words.
        columns = x.pattern.columns.long()
        return embedding_bag(
            self.rows[columns],
            table,
            x.pattern.offsets[:-1].long(),
            mode="sum",
            sparse=True,
            per_sample_weights=torch.from_numpy(x.values) * self.trained[columns],
        )
