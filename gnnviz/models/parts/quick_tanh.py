"""NumPy's tanh for large tensors. On some processors it is ten times as fast as torch's."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

LARGE = 2**15  # values


def quick_tanh(a: Tensor) -> Tensor:
    """It can differ from torch's in the last bits."""
    return a.tanh() if a.numel() < LARGE else _Tanh.apply(a)


class QuickTanh(nn.Module):
    def forward(self, a: Tensor) -> Tensor:
        return quick_tanh(a)


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor) -> Tensor:
        result = torch.from_numpy(np.tanh(a.detach().numpy()))
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(gradient, *ctx.saved_tensors)
