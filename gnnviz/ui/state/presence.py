"""Stops the work of visitors who have left and, after a while, frees their memory."""

import logging
import time
from collections.abc import Callable
from functools import cache
from threading import Lock, Thread

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gnnviz.serving import memory
from gnnviz.serving.limits import limits
from gnnviz.ui import jobs
from gnnviz.ui.state import workspace

GRACE_SECONDS = 5  # for a reload, or a line that drops
_ROUND_SECONDS = 1
_COLLECT_SECONDS = 60

_lock = Lock()


def arrive() -> None:
    """Call on every run of a page. Training that a closed tab stopped goes on."""
    work, context = workspace.current(), get_script_run_ctx()
    with _lock:
        _start_rounds()
        work.seen = time.monotonic()
        work.tabs.add(context.session_id if context else "")
        while work.interrupted:
            work.interrupted.pop().play()


def make_round(is_open: Callable[[str], bool], now: float) -> bool:
    """Whether anything was freed."""
    with _lock:
        visitors = list(workspace.ALL.items())
        for _, work in visitors:
            work.tabs = set(filter(is_open, work.tabs))
            work.seen = now if work.tabs else work.seen
        gone = [entry for entry in visitors if now - entry[1].seen > GRACE_SECONDS]
        gone.sort(key=lambda entry: entry[1].seen)
        surplus, freed = len(visitors) - limits().visitors, False
        for rank, (visitor, work) in enumerate(gone):
            jobs.WORKERS.withdraw(visitor)
            for live in list(work.runs.values()):
                work.interrupted += live.close()
            if work.runs and now - work.seen > limits().run_minutes * 60:
                for live in work.runs.values():
                    live.discard()
                work.runs, work.pins, work.interrupted, work.sweep = {}, [], [], None
                work.studio = work.focus = work.reader = None
                freed = True
            if rank < surplus or now - work.seen > limits().graph_hours * 3600:
                del workspace.ALL[visitor]
        return freed


@cache
def _start_rounds() -> None:
    if runtime.exists():
        memory.use_few_arenas()
        Thread(target=_keep_making_rounds, name="presence", daemon=True).start()


def _keep_making_rounds() -> None:
    collected = time.monotonic()
    while True:
        time.sleep(_ROUND_SECONDS)
        try:
            freed = make_round(runtime.get_instance().is_active_session, time.monotonic())
        except Exception:
            logging.getLogger(__name__).exception("Clearing up failed")
            continue
        # Streamlit's collection after every refresh is turned off, as it is too slow.
        if freed or time.monotonic() - collected > _COLLECT_SECONDS:
            memory.give_back()
            collected = time.monotonic()
