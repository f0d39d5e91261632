"""How a task's outputs are judged."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, kl_div, multi_margin_loss, one_hot, softplus

from gnnviz.datasets.task import Links, Task
from gnnviz.errors import GnnvizError
from gnnviz.training.ranking import ranking_scores

Scores = dict[str, float]


class Objective(ABC):
    outputs: int  # numbers that a network gives for each item
    loss_name: str
    gives_probabilities = False  # whether the outputs' softmax can be read as such

    def loss(self, outputs: Tensor, items: np.ndarray) -> Tensor:
        """The mean over these items, given the outputs for all."""
        return self.loss_of(outputs.index_select(0, torch.from_numpy(items)), items)

    @abstractmethod
    def loss_of(self, outputs: Tensor, items: np.ndarray) -> Tensor:
        """The same, given the outputs for these items alone."""

    @abstractmethod
    def predict(self, outputs: Tensor) -> np.ndarray: ...

    @abstractmethod
    def scores(self, outputs: Tensor, items: np.ndarray) -> Scores: ...

    @abstractmethod
    def merit(self, scores: Scores) -> tuple[float, ...]:
        """Larger is better. The first entry picks the best epoch, and the others break ties."""


class Classification(Objective):
    loss_name = "Cross-entropy"
    gives_probabilities = True

    def __init__(self, task: Task) -> None:
        self.targets = torch.as_tensor(task.targets, dtype=torch.int64)
        self.outputs = len(task.class_names)

    def loss_of(self, outputs: Tensor, items: np.ndarray) -> Tensor:
        return self._loss(outputs, self.targets[torch.from_numpy(items)])

    def predict(self, outputs: Tensor) -> np.ndarray:
        return outputs.detach().numpy().argmax(axis=1)

    def scores(self, outputs: Tensor, items: np.ndarray) -> Scores:
        """Loss, accuracy, and F1 averaged over the classes that occur or are predicted."""
        truth = self.targets.numpy()[items]
        chosen = outputs.detach().numpy().take(items, axis=0)
        guess = chosen.argmax(axis=1)
        hits = np.bincount(truth[truth == guess], minlength=self.outputs)
        mentions = np.bincount(np.concatenate([truth, guess]), minlength=self.outputs)
        return {
            "loss": self._loss(torch.from_numpy(chosen), torch.from_numpy(truth)).item(),
            "accuracy": float(hits.sum() / len(items)),
            "f1": float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0])),
        }

    def merit(self, scores: Scores) -> tuple[float, ...]:
        return scores["accuracy"], -scores["loss"]

    def _loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        return cross_entropy(outputs, truth)


class SquaredClassification(Classification):
    """Scarselli's loss: the target is +1 for the right class and −1 for every other."""

    loss_name = "Squared error"
    gives_probabilities = False

    def _loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        return (outputs - (2 * one_hot(truth, self.outputs) - 1)).square().sum(dim=1).mean()


class HingeClassification(Classification):
    """The right class should lead every other by 1."""

    loss_name = "Hinge loss"
    gives_probabilities = False

    def _loss(self, outputs: Tensor, truth: Tensor) -> Tensor:
        return multi_margin_loss(outputs, truth) * self.outputs


class Regression(Objective):
    """The network's unit is the training targets' root mean square, so that theirs is no matter."""

    loss_name = "Squared error"
    outputs = 1

    def __init__(self, values: np.ndarray, train: np.ndarray | None) -> None:
        """Without `train`, the outputs are in the targets' own unit."""
        self.values = values
        self.unit = 1.0 if train is None else float(np.sqrt(np.mean(values[train] ** 2))) or 1.0

    def loss_of(self, outputs: Tensor, items: np.ndarray) -> Tensor:
        targets = torch.tensor(self.values[items] / self.unit, dtype=outputs.dtype)
        return (outputs[:, 0] - targets).square().mean()

    def predict(self, outputs: Tensor) -> np.ndarray:
        return outputs.detach().numpy()[:, 0].astype(float) * self.unit

    def scores(self, outputs: Tensor, items: np.ndarray) -> Scores:
        """Loss, mean squared error, and mean relative error over the targets that are not 0."""
        truth = self.values[items]
        errors = self.predict(outputs)[items] - truth
        relative = np.abs(errors[truth != 0] / truth[truth != 0])
        squared = float(np.mean(errors**2))
        return {
            "loss": squared / self.unit**2,
            "mse": squared,
            "relative_error": float(relative.sum() / max(1, len(relative))),
        }

    def merit(self, scores: Scores) -> tuple[float, ...]:
        return (-scores["loss"],)


class Relatedness(Objective):
    """A score from 1 to 5, as chances for the five whole numbers that have it as their mean."""

    loss_name = "KL divergence"
    outputs = 5
    grades = np.arange(1, 6)

    def __init__(self, values: np.ndarray) -> None:
        self.values = values

    def spread(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(0, 1 - np.abs(values[:, None] - self.grades))

    def loss_of(self, outputs: Tensor, items: np.ndarray) -> Tensor:
        targets = torch.tensor(self.spread(self.values[items]), dtype=outputs.dtype)
        return kl_div(outputs.log_softmax(dim=1), targets, reduction="batchmean")

    def predict(self, outputs: Tensor) -> np.ndarray:
        return outputs.detach().softmax(dim=1).numpy() @ self.grades

    def scores(self, outputs: Tensor, items: np.ndarray) -> Scores:
        from scipy.stats import rankdata  # which would add half a second to every start

        pair = np.array([self.predict(outputs[items]), self.values[items]])
        return {
            "loss": self.loss(outputs, items).item(),
            "pearson": _correlation(pair),
            "spearman": _correlation(rankdata(pair, axis=1)),
            "mse": float(np.mean((pair[0] - pair[1]) ** 2)),
        }

    def merit(self, scores: Scores) -> tuple[float, ...]:
        return scores["pearson"], -scores["loss"]


class LinkPrediction(Objective):
    """The outputs are the nodes' embeddings, and the dot product of two is the logit of an edge.

    Items are the pairs of `links`. Whatever asks about a single node's answer is refused.
    """

    loss_name = "Cross-entropy"
    refusal = (
        "This needs a prediction for each node, and this run predicts links between nodes. "
        "Set the task to labels to see it."
    )

    def __init__(self, links: Links, outputs: int) -> None:
        self.links, self.outputs = links, outputs
        self.edges = links.edges(links.split.train)

    def loss(self, outputs: Tensor, items: np.ndarray) -> Tensor:
        return self._loss(*self.logits(outputs, items))

    def loss_against(self, outputs: Tensor, non_edges: np.ndarray) -> Tensor:
        """What training lowers, given the non-edges that were drawn for this epoch.

        As in Kipf and Welling's code the target is A + I, which has each edge twice. Without I,
        nothing would keep the embedding of a node that has lost its edges from shrinking to zero.
        """
        logits = decode(outputs, np.concatenate([self.edges, non_edges]))
        edges, others = logits.split([len(self.edges), len(non_edges)])
        loops = outputs.square().sum(dim=1)
        return self._loss(torch.cat([edges, edges, loops]), others)

    def loss_of(self, outputs: Tensor, items: np.ndarray) -> Tensor:
        raise GnnvizError(self.refusal)

    def predict(self, outputs: Tensor) -> np.ndarray:
        raise GnnvizError(self.refusal)

    def logits(self, outputs: Tensor, items: np.ndarray) -> tuple[Tensor, Tensor]:
        """Of the edges among these pairs, and of the others."""
        logits = decode(outputs, self.links.pairs.take(items, axis=0))
        joined = torch.from_numpy(self.links.joined[items])
        return logits.masked_select(joined), logits.masked_select(~joined)

    def scores(self, outputs: Tensor, items: np.ndarray) -> Scores:
        edges, others = self.logits(outputs.detach(), items)
        ranked = ranking_scores(edges.numpy(), others.numpy())
        return {"loss": self._loss(edges, others).item(), **ranked}

    def merit(self, scores: Scores) -> tuple[float, ...]:
        return scores["auc"], -scores["loss"]

    def _loss(self, edges: Tensor, others: Tensor) -> Tensor:
        return softplus(-edges).mean() + softplus(others).mean()


def decode(embeddings: Tensor, pairs: np.ndarray) -> Tensor:
    """The dot product of each pair's embeddings."""
    first, second = (embeddings.index_select(0, torch.tensor(ends)) for ends in pairs.T)
    return (first * second).sum(dim=1)


def _correlation(pair: np.ndarray) -> float:
    """0 if either is constant."""
    return float(np.corrcoef(pair)[0, 1]) if np.ptp(pair, axis=1).all() else 0.0


def objective_of(task: Task, loss: str, scaled: bool = True) -> Objective:
    if task.paired and task.values is not None:
        return Relatedness(task.values)
    if task.values is not None:
        return Regression(task.values, task.split.train if scaled else None)
    kinds = {"squared": SquaredClassification, "hinge": HingeClassification}
    return kinds.get(loss, Classification)(task)
