import runpy

import pytest
import torch
from torch.sparse import check_sparse_tensor_invariants as checks

import gnnviz
from gnnviz.training import optimisers


@pytest.fixture
def warning_again():
    """Torch would otherwise warn only in the first test that gave it cause."""
    torch.set_warn_always(True)
    yield
    torch.set_warn_always(False)


def history():
    return gnnviz.train("toy-sentiment", "lstm", epochs=1, subset=10).history


@pytest.mark.filterwarnings("error:Sparse invariant")
def test_torchs_sparse_checks_stay_as_the_user_set_them_with_no_warning(warning_again):
    unchecked = history()
    assert not checks.is_enabled()
    with checks():
        runpy.run_path(optimisers.__file__)
        assert checks.is_enabled()
        assert history() == unchecked
        assert checks.is_enabled()
