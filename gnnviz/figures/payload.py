"""Data for the browser, as one bytes value. assets/core/payload.js reads it."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz.params import DIRECTION_CONTROLS

if TYPE_CHECKING:
    from gnnviz.figures.scene import Scene

_EXACT_VALUES = 50_000
_FINE_VALUES = 1_000_000
_FLOAT_MAX = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Quantised:
    """Finite values that are only drawn. The more there are, the fewer bits each is sent in."""

    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Payload:
    """All that one of the browser's views needs to draw, in any host."""

    view: str  # the name of its module in assets/views
    values: dict[str, Any]
    scenes: tuple["Scene", ...] = ()  # sent apart, and only once
    data: dict[str, Any] = field(default_factory=dict)  # the numbers drawn, for one's own plots

    def packed(self) -> bytes:
        keys = [scene.key for scene in self.scenes]
        return pack(self.values | {"view": self.view, "scenes": keys})


def pack(data: Mapping[str, Any]) -> bytes:
    """JSON values with arrays anywhere among them. A float that is not finite becomes null."""
    body = bytearray()

    def stored(array: np.ndarray, **more: float) -> dict[str, Any]:
        start = len(body)
        body.extend(array.tobytes())
        place = {"from": start, "to": len(body), "shape": array.shape}
        return {"$array": array.dtype.name, **place, **more}

    def plain(value: Any) -> Any:
        match value:
            case Quantised(values) if values.size > _EXACT_VALUES:
                kind = np.uint16 if values.size <= _FINE_VALUES else np.uint8
                low = float(values.min())
                step = (float(values.max()) - low) / np.iinfo(kind).max or 1.0
                codes = np.rint((values.astype(float) - low) / step).astype(kind)
                return stored(codes, low=low, step=step)
            case Quantised(values):
                return plain(values)
            case np.ndarray():
                return stored(_browser_typed(value))
            case str() if not value.isascii():
                return DIRECTION_CONTROLS.sub("", value)
            case np.generic():
                return plain(value.item())
            case float() if not math.isfinite(value):
                return None
            case Mapping():
                return {key: plain(entry) for key, entry in value.items()}
            case list() | tuple():
                return [plain(entry) for entry in value]
        return value

    header = json.dumps(plain(data), separators=(",", ":")).encode()
    return len(header).to_bytes(4, "little") + header + body


def _browser_typed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "f":
        return array.clip(-_FLOAT_MAX, _FLOAT_MAX).astype(np.float32)
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    return array if array.dtype.name in ("uint8", "uint16", "int16") else array.astype(np.int32)
