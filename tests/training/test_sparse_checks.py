import subprocess
import sys

# In a process of its own, since torch warns only once and its default cannot be had back.
SCRIPT = """
import importlib
from torch.sparse import check_sparse_tensor_invariants as checks
import gnnviz

def history():
    return gnnviz.train("toy-sentiment", "lstm", epochs=1, subset=10).history

unchecked = history()
assert not checks.is_enabled()
checks.enable()
importlib.reload(gnnviz.training.optimisers)
assert checks.is_enabled()
assert history() == unchecked
assert checks.is_enabled()
"""


def test_torchs_sparse_checks_stay_as_the_user_set_them_and_nothing_is_printed():
    ended = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
