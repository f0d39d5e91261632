"""One aggregation that was seen in a user's layer, and the equation that it really obeys."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from gnnviz.models.parts.workings import Arriving, Combine, Step, Terms

_NUMBERS_AT_ONCE = 2**20
_RULES: dict[str, tuple[str, Combine]] = {
    "sum": ("Σᵤ", "sum"),
    "mean": ("meanᵤ", "sum"),
    "max": ("maxᵤ", "max"),
    "min": ("minᵤ", "min"),
}


def as_rows(tensor: Tensor, axis: int = 0) -> Tensor:
    """A float32 copy on the processor, with this axis first and the others flattened."""
    dense = tensor.detach().to_dense().movedim(axis, 0)
    copy = dense.to("cpu", torch.float32, copy=True, memory_format=torch.contiguous_format)
    return copy[..., None].flatten(1)


def tolerance_of(*tensors: Tensor) -> float:
    """How far rounding may move a sum of these, as a share of the size of its terms."""
    steps = [torch.finfo(each.dtype).eps for each in tensors if each.is_floating_point()]
    return max(1e-4, 4 * max(steps, default=0))


def agree(found: Tensor, wanted: Tensor, sizes: Tensor, tolerance: float) -> bool:
    """Entry by entry, so that one large node cannot hide an error in a small one."""
    return bool(((found - wanted).abs() - tolerance * sizes <= 1e-30).all())


@dataclass(frozen=True, eq=False)
class Messages:
    """Edge e carries factors[e] · vectors[rows[e]]."""

    vectors: Tensor
    rows: Tensor
    factors: Tensor | None = None
    formula: str = "messageₙᵤ"
    legend: str = "Each row is the message of one sender u to this node n."

    @classmethod
    def whole(cls, vectors: Tensor) -> "Messages":
        return cls(vectors, torch.arange(len(vectors)))

    @classmethod
    def scaled(cls, vectors: Tensor, senders: Tensor, factors: Tensor | None = None) -> "Messages":
        legend = "Each row is one sender u, and xᵤ is the vector that it offers."
        if factors is None:
            return cls(vectors, senders, None, "xᵤ", legend)
        legend = f"{legend} wₙᵤ is the weight that this node n gives it."
        return cls(vectors, senders, factors, "wₙᵤ · xᵤ", legend)

    def pieces(self) -> Iterator[tuple[slice, Tensor]]:
        """A few edges at a time, so that a check needs no second copy of them all."""
        count = max(1, _NUMBERS_AT_ONCE // self.vectors.shape[1])
        for start in range(0, len(self.rows), count):
            edges = slice(start, start + count)
            vectors = self.vectors[self.rows[edges]]
            yield edges, vectors if self.factors is None else self.factors[edges, None] * vectors


@dataclass(frozen=True, eq=False)
class Aggregation:
    value: Tensor  # [nodes, width], as the layer worked it out
    senders: Tensor
    receivers: Tensor
    messages: Messages
    tolerance: float
    declared: str = "sum"  # only a hint, since a layer may override its aggregation
    # What the messages may be made of: [nodes, width] each, and [edges] each.
    offered: Sequence[Tensor] = ()
    weights: Mapping[str, Tensor] = field(default_factory=dict)
    reweighted: Tensor | None = None  # [edges, width]: what the aggregation itself added up
    heads: int = 1

    def steps(self, name: str) -> list[Step]:
        """The first rule that holds at every node, or else the messages with no claim."""
        plain = self._factored(self.messages)
        for rule, messages in self._readings(plain):
            sign, combine = _RULES[rule]
            if self._holds(messages, combine):
                equation, note = f"{name} = {sign} {messages.formula}", self._legend(messages)
                return [Step(equation, self.value, self._arriving(messages), {}, combine, note)]
        if not self.value.isfinite().all():
            why = "Some of this layer's numbers are infinite or NaN, so no sum can be checked."
        else:
            known = self.declared in _RULES or not self.declared
            which = "" if known else f" ({self.declared})"
            why = (
                f"The layer's aggregate{which} is not their sum, mean, maximum or minimum, "
                "so they are only listed."
            )
        listed, note = f"{plain.formula}, from each sender", f"{self._legend(plain)} {why}"
        return [
            Step(listed, self.value, self._arriving(plain), combine="apart", note=note),
            Step(f"{name} = the layer's aggregate of these", self.value),
        ]

    def _readings(self, plain: Messages) -> Iterator[tuple[str, Messages]]:
        for rule in sorted(_RULES, key=lambda rule: rule != self.declared):
            if rule != "mean":
                yield rule, plain
                continue
            shares = 1 / self.receivers.bincount()[self.receivers].float()
            factors = shares if plain.factors is None else shares * plain.factors
            note = "The mean divides by the number of senders, which is in each row's factor."
            yield rule, replace(plain, factors=factors, legend=f"{plain.legend} {note}")
        if self.reweighted is not None:
            legend = "Each row is the message of one sender u, as this node n has weighted it."
            whole = Messages.whole(self.reweighted)
            yield "sum", self._factored(replace(whole, formula="weighted messageₙᵤ", legend=legend))

    def _factored(self, messages: Messages) -> Messages:
        """As a number times the sender's vector, if every message is that."""
        for guess in self._guesses(messages.vectors):
            pairs = ((messages.vectors[edges], terms) for edges, terms in guess.pieces())
            if all(agree(terms, real, real.abs(), self.tolerance) for real, terms in pairs):
                return guess
        return messages

    def _guesses(self, messages: Tensor) -> Iterator[Messages]:
        for vectors in self.offered:
            if vectors.shape[1] != messages.shape[1]:
                continue
            yield (plain := Messages.scaled(vectors, self.senders))
            for name, factors in self.weights.items():
                guess = Messages.scaled(vectors, self.senders, factors)
                yield replace(guess, legend=f"{guess.legend[:-1]} ({name} in the code).")
            if vectors.shape[1] > 1:  # any single number is a multiple of any other
                fits = [
                    (v * messages[edges]).sum(1) / (v * v).sum(1) for edges, v in plain.pieces()
                ]
                yield Messages.scaled(vectors, self.senders, torch.cat(fits))

    def _holds(self, messages: Messages, combine: Combine) -> bool:
        if messages.vectors.shape[1] != self.value.shape[1]:
            return False
        total, sizes = torch.zeros_like(self.value), self.value.abs()
        if combine != "sum":
            total[self.receivers] = -torch.inf if combine == "max" else torch.inf
        for edges, terms in messages.pieces():
            receivers = self.receivers[edges]
            if combine == "sum":
                total.index_add_(0, receivers, terms)
                sizes.index_add_(0, receivers, terms.abs())
            else:
                total.scatter_reduce_(0, receivers[:, None].expand_as(terms), terms, f"a{combine}")
        return agree(total, self.value, sizes, self.tolerance)

    def _legend(self, messages: Messages) -> str:
        if self.heads == 1:
            return messages.legend
        width = messages.vectors.shape[1] // self.heads
        return f"{messages.legend} Its {self.heads} heads lie side by side, each {width} wide."

    def _arriving(self, messages: Messages) -> Arriving:
        senders, order = self.senders, self.receivers.argsort(stable=True)
        counts = np.bincount(self.receivers.numpy(), minlength=len(self.value))
        offsets = np.concatenate([[0], counts.cumsum()])

        def arriving(node: int) -> Terms:
            inbox = order[offsets[node] : offsets[node + 1]]
            factors = None if messages.factors is None else messages.factors[inbox]
            return Terms(senders[inbox].numpy(), messages.vectors[messages.rows[inbox]], factors)

        return arriving
