"""Watching changes nothing in the user's training."""

import random
import threading

import numpy as np
import pytest
import torch
from torch import nn

import gnnviz
from tests.own.zoo import Net, karate, trained


class Awkward(Net):
    """Lazy, cached, partly frozen, noisy even when evaluated, and hard to copy."""

    def __init__(self):
        super().__init__(-1, cached=True)
        with pytest.warns(FutureWarning):
            self.head = nn.utils.weight_norm(nn.Linear(4, 4))
        self.lock, self.calls = threading.Lock(), 0

    def forward(self, x, edge_index):
        self.calls += 1
        noise = torch.rand(()) + random.random() + np.random.rand()  # noqa: NPY002
        return self.head(super().forward(x, edge_index)) + noise


def state_after(watching, folder):
    torch.manual_seed(1), random.seed(1), np.random.seed(1)  # noqa: NPY002
    model, data, heard = Awkward(), karate(), []
    model.norm.eval()
    model.second.register_forward_hook(lambda *_: heard.append(1))
    run = watching and gnnviz.watch(model, data)

    def look(loss):
        if run and run.log(loss=loss)["epoch"] == 2:
            for view in run.views:
                run.show(view, **{"method": "PCA"} if view == "embeddings" else {})
            run.what_if(add=[(0, 9)]), run.influence(3), run.save(folder / "run.gnnviz")

    trained(model, data, lambda m: m(data.x, data.edge_index), 4, look)
    tensors = [*model.state_dict().values(), *(p.grad for p in model.parameters())]
    tensors += [*model.first._cached_edge_index, model.kept, data.x, torch.get_rng_state()]
    parts = [(m.training, sorted(vars(m)), len(m._forward_pre_hooks)) for m in model.modules()]
    draws = random.random(), np.random.rand()  # noqa: NPY002
    settings = torch.get_num_threads(), torch.is_grad_enabled(), 1e-310 * 2
    plain = [t.detach().numpy().tobytes() for t in tensors]
    return run, (plain, parts, draws, settings, model.calls, len(heard))


def test_training_is_bit_identical_with_every_picture_in_mid_loop(tmp_path):
    run, watched = state_after(True, tmp_path)
    assert watched == state_after(False, tmp_path)[1]
    assert run.notes[-1] == "The pictures are made without your hooks on second."
    with pytest.raises(gnnviz.GnnvizError, match="no weights before epoch 1"):
        run.logits(0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
def test_a_model_on_a_gpu(tmp_path):
    model, data = Net().cuda(), karate().cuda()
    run = gnnviz.watch(model, data)
    trained(model, data, lambda m: m(data.x, data.edge_index), 3, lambda loss: run.log(loss=loss))
    before = torch.cuda.get_rng_state()
    for view in run.views:
        run.show(view)
    run.save(tmp_path / "run.gnnviz")
    assert torch.equal(before, torch.cuda.get_rng_state())
    expected = model.eval()(data.x, data.edge_index).detach().cpu()
    assert gnnviz.open_run(tmp_path / "run.gnnviz").logits() == pytest.approx(expected, abs=1e-4)
