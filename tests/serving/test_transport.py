"""What travels between the server and a worker."""

import gc
import os
from dataclasses import replace
from weakref import WeakValueDictionary

import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.errors import GnnvizError
from gnnviz.serving.jobs import Size
from gnnviz.serving.limits import Limits
from gnnviz.serving.processes import Starter
from gnnviz.serving.transport import OnDemand, digest
from gnnviz.serving.workers import Workers


@pytest.fixture(scope="module", params=["forked", "started afresh"])
def call(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "forked":  # as on macOS and Windows
            patch.setattr("gnnviz.serving.processes.FORKS", False)
        workers = Workers(Limits(job_megabytes=400))
        yield lambda *call: workers.submit("Ann", Size.LONG, None, *call).result(60)


def test_a_task_is_sent_once_comes_back_as_itself_and_is_forgotten(call):
    def mark(task):
        vars(task)["calls"] = vars(task).get("calls", 0) + 1
        print("What a job prints is no message.")
        return task, task.graph, task.calls

    def held():
        from gnnviz.serving import worker

        return sorted(type(value).__name__ for value in worker._channel.held.values())

    task = replace(datasets.load("karate"))
    assert [call(mark, task) for _ in range(2)] == [(task, task.graph, n) for n in (1, 2)]
    assert call(held) == ["Graph", "Task"]
    del task
    assert call(held) == ["Graph"]


def test_a_value_may_be_dropped_while_the_next_job_is_being_sent():
    values = [OnDemand(), OnDemand()]

    def dropping(entries):
        """As another thread would, just after the server has seen which values are left."""
        for entry in entries:
            yield entry
            values.clear()

    class Held(WeakValueDictionary):
        def keys(self):
            return dropping(super().keys())

        def items(self):
            return dropping(super().items())

    starter = Starter()  # its workers end with it
    process = starter.start()
    try:
        process.call((len, values), 1000, print)
        process._held = Held(process._held)
        assert process.call((abs, -1), 1000, print) == ("result", 1)
        assert not values
    finally:
        process.end()


def test_only_the_values_that_a_job_reads_are_sent(call):
    with open(os.devnull) as unsendable:  # noqa: PTH123
        given = OnDemand(wanted=np.arange(100_000), other=unsendable)
        assert call(lambda got: (list(got), got["wanted"].sum()), given) == ([*given], 4999950000)


def test_small_arrays_give_the_collector_nothing_to_walk_through(call):
    def views():
        return sum(type(each) is memoryview for each in gc.get_objects())

    before = views()
    arrays = call(lambda: [np.arange(2.0 * n).reshape(2, n).T for n in range(300)])
    assert views() - before < 10
    for n, array in enumerate(arrays):
        assert np.array_equal(array, np.arange(2.0 * n).reshape(2, n).T)
        assert array.flags.writeable


def test_a_result_that_is_too_large_stays_in_the_worker(call):
    with pytest.raises(GnnvizError, match="101 MB, past the limit of 100 MB"):
        call(bytes, 101 * 2**20)
    with pytest.raises(ZeroDivisionError):
        call(divmod, 1, 0)


def test_equal_values_have_one_digest_and_tasks_count_by_identity():
    task, name = datasets.load("karate"), "".join(["la", "yer"])
    assert digest(task, [name, name], np.ones(2)) == digest(task, [name, "layer"], np.ones(2))
    assert len({digest(task, 1), digest(task, 2), digest(replace(task), 1)}) == 3
