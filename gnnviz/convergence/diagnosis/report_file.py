"""The saved report: one JSON object, with the replay's arrays in Base64."""

import base64
import json
import math
import reprlib
import sys
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from gnnviz.convergence.diagnosis.layout import LONGEST_NAME
from gnnviz.convergence.diagnosis.remedy import MOST_POINTS
from gnnviz.convergence.diagnosis.replay import ARRAYS, AXIS_LIMITS, MAX_STEPS, Replay
from gnnviz.errors import GnnvizError

FORMAT = "gnnviz-report"
VERSION = 2
MAX_BYTES = 40_000_000
# Even if its names were all commas, a report would hold fewer. Millions parse into gigabytes.
MAX_VALUES = 200_000
MAX_CULPRITS = 100
VERDICTS = (
    "converged",
    "slow",
    "oscillating",
    "drifting",
    "diverging",
    "irregular",
    "start_dependent",
    "stochastic",
    "precision_floor",
    "non_finite",
)
# How each follows the verdict.
SOLVERS = {
    "plain": "",
    "damped": ", under damping by 0.5",
    "anderson": ", under Anderson acceleration",
    "broyden": ", under Broyden's method",
}


def _whole(value: Any, low: int = 0, high: int = 2**63 - 1) -> bool:
    return type(value) is int and low <= value <= high


def _real(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def _text(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= 5000 and value.isprintable()


def _list_of(value: Any, check: Callable[[Any], bool], most: int) -> bool:
    return isinstance(value, list) and len(value) <= most and all(map(check, value))


def _pairs(
    value: Any, first: Callable[[Any], bool], second: Callable[[Any], bool], most: int
) -> bool:
    return _list_of(
        value, lambda p: isinstance(p, list) and len(p) == 2 and first(p[0]) and second(p[1]), most
    )


def _size(value: Any) -> bool:
    return _real(value) and value >= 0


def _name(value: Any) -> bool:
    return _text(value) and len(value) <= LONGEST_NAME


def _eigenvalues(value: Any) -> bool:
    return _pairs(value, _real, _real, 64) and all(math.isfinite(math.hypot(*p)) for p in value)


def _remedy(value: Any) -> bool:
    fits = isinstance(value, dict) and value.keys() == _REMEDY.keys()
    return fits and all(valid(value[name]) for name, valid in _REMEDY.items())


_REMEDY: dict[str, Callable[[Any], bool]] = {
    "name": _name,
    "change": _text,
    "converged": lambda value: type(value) is bool,
    "steps": _whole,
    "outcome": _text,
    "trace": lambda value: _pairs(value, _whole, _size, MOST_POINTS),
}
FIELDS: dict[str, Callable[[Any], bool]] = {
    "verdict": lambda value: value in VERDICTS,
    "evidence": _text,
    "advice": _text,
    "steps": lambda value: _whole(value, 0, MAX_STEPS),
    "tolerance": lambda value: _real(value) and 0 < value < 1,
    "node_count": lambda value: _whole(value, 1),
    "period": lambda value: value is None or _whole(value, 2),
    "steps_needed": lambda value: value is None or _whole(value, 1),
    "spectral_radius": lambda value: value is None or _size(value),
    "eigenvalues": _eigenvalues,
    "culprits": lambda value: _list_of(value, _whole, MAX_CULPRITS),
    "solver": lambda value: isinstance(value, str) and value in SOLVERS,
    "assumed": _text,
    "equilibrium_eigenvalues": _eigenvalues,
    "remedies": lambda value: _list_of(value, _remedy, 8),
    "budget": lambda value: value is None or _whole(value, 1, MAX_STEPS),
    "state_error": lambda value: value is None or _size(value),
    "gradient_error": lambda value: value is None or _size(value),
    "names": lambda value: _pairs(value, _whole, _name, AXIS_LIMITS["node"] + MAX_CULPRITS),
}
_SINCE_VERSION_2: dict[str, Any] = {
    "solver": "plain",
    "assumed": "",
    "equilibrium_eigenvalues": [],
    "remedies": [],
    "budget": None,
    "state_error": None,
    "gradient_error": None,
    "names": [],
}


def dumped(fields: dict[str, Any], replay: Replay) -> bytes:
    arrays = {}
    for name, (dtype, _) in ARRAYS.items():
        array = getattr(replay, name)
        raw = array.astype(dtype).tobytes()
        data = base64.b64encode(raw).decode()
        arrays[name] = {"shape": array.shape, "crc32": zlib.crc32(raw), "data": data}
    document = {"format": FORMAT, "version": VERSION, **fields, "replay": arrays}
    return json.dumps(document, allow_nan=False).encode()


def read(data: bytes) -> tuple[dict[str, Any], Replay]:
    document = _parse(data)
    for name, valid in FIELDS.items():
        _require(name in document and valid(document[name]), name)
    fields = {name: document[name] for name in FIELDS}
    _require(max(fields["culprits"], default=0) < fields["node_count"], "culprits")
    _require((fields["period"] is not None) == (fields["verdict"] == "oscillating"), "period")
    _require((fields["steps_needed"] is not None) == (fields["verdict"] == "slow"), "steps_needed")

    stored = document.get("replay", {})
    _require(isinstance(stored, dict), "replay")
    axes = {"pair": 2, "step": fields["steps"]}
    replay = Replay(**{name: _array(name, stored.get(name), axes) for name in ARRAYS})
    _require(_rising_below(replay.nodes, fields["node_count"]), "nodes")
    _require(_rising_below(replay.iterations, fields["steps"] + 1), "iterations")
    _require(((replay.edges >= 0) & (replay.edges < len(replay.nodes))).all(), "edges")
    _require(len(replay.trajectories) > 0, "trajectories")
    for name in ("step_sizes", "distances", "residuals", "sizes"):
        _require((getattr(replay, name) >= 0).all(), name)
    return fields, replay


def _parse(data: bytes) -> dict[str, Any]:
    if not isinstance(data, bytes | bytearray):
        raise GnnvizError("Pass the report's contents as bytes: Report.load(path.read_bytes()).")
    if len(data) > MAX_BYTES:
        raise GnnvizError(
            f"This file is larger than {MAX_BYTES // 10**6} MB, which no saved report is. "
            "Choose a file written by report.save()."
        )
    foreign = GnnvizError(
        "This is not a gnnviz report, or it was cut short. Choose a file written by report.save()."
    )
    if sum(map(data.count, b",[{")) > MAX_VALUES:
        raise foreign
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise foreign from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise foreign
    version = document.get("version", 0)
    _require(type(version) is int and version >= 1, "version")
    if version > VERSION:
        raise GnnvizError(
            f"This report has format version {reprlib.repr(version)}, from a newer gnnviz; this "
            f"one reads up to version {VERSION}. Upgrade gnnviz to open it."
        )
    return document | _SINCE_VERSION_2 if version == 1 else document


def _array(name: str, entry: Any, axes: dict[str, int]) -> np.ndarray:
    """Decode one array. `axes` gathers the lengths on which the arrays must agree."""
    dtype, names = ARRAYS[name]
    _require(isinstance(entry, dict) and isinstance(entry.get("data"), str), name)
    shape = entry.get("shape")
    _require(_list_of(shape, _whole, len(names)) and len(shape) == len(names), name)
    for axis, length in zip(names, shape, strict=True):
        _require(axes.setdefault(axis, length) == length <= AXIS_LIMITS[axis], name)
    try:
        raw = base64.b64decode(entry["data"], validate=True)
    except ValueError:
        raise _damaged(name) from None
    _require(len(raw) == math.prod(shape) * np.dtype(dtype).itemsize, name)
    _require(zlib.crc32(raw) == entry.get("crc32"), name)
    array = np.frombuffer(raw, dtype).reshape(shape)
    _require(np.isfinite(array).all(), name)
    return array


def _rising_below(values: np.ndarray, bound: int) -> bool:
    return bool(
        values.size and values[0] >= 0 and values[-1] < bound and (values[1:] > values[:-1]).all()
    )


def _require(condition: Any, name: str) -> None:
    if not condition:
        raise _damaged(name)


def _damaged(name: str) -> GnnvizError:
    return GnnvizError(
        f"This report is damaged: its '{name}' entry is missing or invalid. Save or copy it again."
    )
