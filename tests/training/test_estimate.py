import pytest
import torch

from gnnviz import datasets, models
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training import estimate
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

WITH_WIDTH = [name for name, spec in models.BUILT_IN.items() if "hidden" in spec.params()]


@pytest.mark.parametrize("dropout", [0, 0.5])
@pytest.mark.parametrize("model", WITH_WIDTH)
def test_the_estimate_is_no_more_than_what_autograd_and_the_snapshots_hold(model, dropout):
    spec = models.BUILT_IN[model]
    data = "toy-sentiment" if issubclass(spec, TreeSpec) else "karate"
    wanted = {"hidden": 32, "layers": 4, "dropout": dropout}
    settings = {
        f"model.{k}": min(wanted[k], p.high) for k, p in spec.params().items() if k in wanted
    }
    run, held = Run(Experiment.of(data, model, settings | {"batch": 0}), datasets.load(data)), {}

    def note(tensor):
        if tensor.layout == torch.strided and not isinstance(tensor, torch.nn.Parameter):
            held[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        next(run.setup.losses(run._model, torch.Generator()))
    assert estimate.training_bytes(run.setup) <= sum(held.values())
    assert estimate.snapshot_bytes(run.setup) <= run.most_bytes
