"""A layer written by hand, and a network of two of them.

gnnviz check examples/my_model.py
gnnviz --model-file examples/my_model.py
"""

import torch
from torch import Tensor, nn


class MeanLayer(nn.Module):
    """h' = W₁ h + W₂ (the mean of the neighbours' h)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, outputs)
        self.message = nn.Linear(inputs, outputs, bias=False)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        senders, receivers = edge_index
        messages = self.message(x)
        total = torch.zeros_like(messages).index_add(0, receivers, messages[senders])
        degree = torch.bincount(receivers, minlength=len(x)).clamp(min=1)
        return self.own(x) + total / degree[:, None]


class MyNet(nn.Module):
    def __init__(self, features: int, outputs: int, hidden: int = 16) -> None:
        super().__init__()
        self.first, self.second = MeanLayer(features, hidden), MeanLayer(hidden, outputs)
        self.dropout = nn.Dropout(0.5)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        h = self.first(x, edge_index).relu()
        return self.second(self.dropout(h), edge_index)
