"""Run trials on this machine's cores, or on a Dask cluster. Rows come as they are ready."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from typing import Any

from joblib import Parallel, delayed

from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.params import quoted
from gnnviz.sweeps.plan import Row, Trial, run_trial
from gnnviz.training.sentences import with_vectors

DIED = "Its process ended unexpectedly, perhaps for lack of memory."
_CONNECT_SECONDS = 10


def locally(trials: Sequence[Trial], task: Task, jobs: int) -> Iterator[tuple[Trial, Row]]:
    waiting, suspects = dict.fromkeys(trials), 0
    while waiting:
        # A dead process takes the whole pool with it. Those that may have run go singly next.
        batch = list(waiting)[:1] if suspects else list(waiting)
        pool = Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        try:
            for trial, row in pool(delayed(_named_row)(trial, task) for trial in batch):
                del waiting[trial]
                yield trial, row
            suspects = max(0, suspects - 1)
        except BrokenExecutor:
            suspects = 0 if len(batch) == 1 else 2 * jobs
            if len(batch) == 1:
                del waiting[batch[0]]
                yield batch[0], batch[0].row(error=DIED)


def _named_row(trial: Trial, task: Task) -> tuple[Trial, Row]:
    return trial, run_trial(trial, task)


def on_cluster(trials: Sequence[Trial], task: Task, address: str) -> Iterator[tuple[Trial, Row]]:
    """The workers need no file of ours: the data, word vectors and model files are sent to them."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise GnnvizError('--scheduler needs an extra: pip install "gnnviz[cluster]".') from None
    vectors: dict[str, Any] = {}
    for spec in {trial.experiment.model for trial in trials}:
        vectors |= with_vectors(spec, task).vectors
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise GnnvizError(
            f"No Dask scheduler answers at {quoted(address)}. Give its address as tcp://HOST:PORT."
        ) from None
    with client:
        # Submitted rather than scattered, so that the scheduler can send it again to a new worker.
        shared = client.submit(replace, task, vectors=vectors, pure=False)
        futures = {client.submit(run_trial, trial, shared, pure=False): trial for trial in trials}
        for future in as_completed(futures, loop=client.loop):
            trial = futures[future]
            try:
                row = future.result()
            except Exception as error:  # a worker that died, or that lacks gnnviz
                row = trial.row(error=f"The cluster lost it: {type(error).__name__}: {error}")
            yield trial, row
