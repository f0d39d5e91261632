import json

import numpy as np
import pytest

from gnnviz.figures.payload import Quantised, pack


def unpack(payload):
    length = int.from_bytes(payload[:4], "little")
    body = payload[4 + length :]

    def restore(entry):
        if "$array" not in entry:
            return entry
        array = np.frombuffer(body[entry["from"] : entry["to"]], entry["$array"])
        return (entry.get("low", 0) + entry.get("step", 1) * array).reshape(entry["shape"])

    def refuse(constant):
        pytest.fail(f"A browser cannot parse {constant}")

    return json.loads(payload[4 : 4 + length], object_hook=restore, parse_constant=refuse)


def test_arrays_and_numpy_numbers_arrive_from_any_depth():
    table = np.arange(6).reshape(2, 3).T
    found = unpack(pack({"rows": [{"table": table, "n": np.int64(3)}], "x": (np.nan, np.inf, "é")}))
    assert found["rows"][0]["table"].tolist() == table.tolist()
    assert found["rows"][0]["n"] == 3
    assert found["x"] == [None, None, "é"]


@pytest.mark.parametrize(("size", "bytes_each"), [(1000, 4), (100_000, 2), (2_000_000, 1)])
def test_frames_shrink_and_stay_within_half_a_step(size, bytes_each):
    values = np.random.default_rng(0).uniform(-3, 5, size)
    payload = pack({"frames": Quantised(values)})
    assert len(payload) < size * bytes_each + 200
    error = np.abs(unpack(payload)["frames"] - values).max()
    assert error <= max(1e-6, 4.001 / (256**bytes_each - 1))
