"""One small task, in each layout that people publish, written by the layout's own library."""

import gzip
import io
import struct
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from numpy.lib import format as npy
from pyarrow import parquet
from scipy import sparse
from scipy.io import loadmat, savemat

from gnnviz.errors import GnnvizError
from gnnviz.loading import Choices
from gnnviz.loading.imported import import_object
from gnnviz.loading.sources import read_source
from gnnviz.storage import limits
from tests.formats.loading import classes, dense, edges, load, notes, refusal
from tests.formats.packing import written, zipped

N = 9  # the last node is isolated
PAIRS = np.array([[3, 4], [0, 1], [1, 2], [2, 0], [4, 5], [5, 6], [6, 7], [2, 5]])
X = np.random.default_rng(0).normal(size=(N, 4)).round(2)
Y = np.array([0, 0, 1, 2, 1, 1, 2, 0, 2])
ONE_WAY = sparse.csr_array((np.ones(len(PAIRS)), PAIRS.T), shape=(N, N))
A = ONE_WAY + ONE_WAY.T
PARTS = {"train": np.array([0, 2, 3, 4]), "valid": np.array([1, 5]), "test": np.array([6, 7, 8])}
MASKS = {f"{part}_mask": np.isin(range(N), nodes) for part, nodes in PARTS.items()}


def npz(*unnamed, **arrays):
    return written(np.savez_compressed, *unnamed, **arrays)


def npy_of(values):
    return written(np.save, values)


def mat(compressed=True, **arrays):
    return written(savemat, arrays, do_compression=compressed)


def table(**columns):
    return written(partial(parquet.write_table, pa.table(columns)))


def csv(values, separator=",", end="\n"):
    rows = np.reshape(values, (len(values), -1)).tolist()
    return "".join(separator.join(map(str, row)) + end for row in rows)


def parts_of(prefix, matrix):
    return {prefix + part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


def doubts(found):
    return " ".join(doubt.told() for doubt in found.receipt.doubts)


def assert_is_the_task(found, first=0, split=False):
    task = found.task
    numbers = np.array([int(name) - first for name in task.graph.names])
    order = numbers.argsort()
    assert numbers[order].tolist() == list(range(N))
    assert set(map(frozenset, numbers[task.graph.pairs].tolist())) == set(map(frozenset, PAIRS))
    assert (task.graph.weights == 1).all()
    np.testing.assert_allclose(dense(task.graph.features)[order], X, atol=1e-6)
    assert task.targets[order].tolist() == Y.tolist()
    if split:
        for nodes, expected in zip(task.split.parts().values(), PARTS.values(), strict=True):
            assert sorted(numbers[nodes]) == expected.tolist()


LAYOUTS = {
    "gnn-benchmark": lambda: npz(
        **parts_of("adj_", A),
        **parts_of("attr_", sparse.csr_array(X)),
        labels=Y,
        class_names=np.array(["a", "b", "c"]),
        idx_to_node=np.array({0: "zero"}),
    ),
    "with dots": lambda: npz(**parts_of("adj_matrix.", A), attr_matrix=X, labels=Y),
    "PyTorch Geometric's names": lambda: npz(edge_index=PAIRS.T, x=X, y=Y),
    "two ends": lambda: npz(src=PAIRS[:, 0], dst=PAIRS[:, 1], feat=X, label=Y[:, None]),
    "dense, one-hot": lambda: npz(adj=A.toarray() > 0, features=X, labels=np.eye(3)[Y]),
    "big-endian": lambda: npz(edges=PAIRS.astype(">u2"), X=np.asfortranarray(X, ">f8"), Y=Y),
    "gzipped": lambda: gzip.compress(npz(edges=PAIRS * 1.0, x=X, y=Y.astype("S"))),
    "network": lambda: mat(network=A, Attributes=sparse.csc_array(X), Label=Y[:, None] + 1.0),
    "group": lambda: mat(False, A=A > 0, fea=X.T, group=sparse.csc_array(np.eye(3)[Y])),
    "relations": lambda: mat(net_rur=ONE_WAY, homo=A, features=X, label=Y, note="text"),
    "zip of arrays": lambda: zipped(
        {
            "toy/toy_adj.npz": written(sparse.save_npz, A),
            "toy/toy_feats.npz": written(sparse.save_npz, sparse.coo_array(X)),
            "toy/toy_labels.npy": npy_of(Y),
            "__MACOSX/._toy": "",
        }
    ),
    "zip of tables": lambda: zipped(
        {
            "edges.parquet": table(source=PAIRS[:, 0], target=PAIRS[:, 1]),
            "nodes.parquet": table(id=range(N)[::-1], x=X[::-1].tolist(), label=Y[::-1]),
        }
    ),
    "text beside arrays": lambda: zipped(
        {"edges.txt": csv(PAIRS, " "), "features.npy": npy_of(X), "labels.npy": npy_of(Y)}
    ),
    "arrays beside text": lambda: zipped(
        {"edge_index.npy": npy_of(PAIRS.T), "x.npy": npy_of(X), "labels.txt.gz": gzipped(Y)}
    ),
    "zip of text": lambda: zipped(
        {"edges.csv": csv(PAIRS), "features.csv": csv(X), "labels.csv": csv(Y)}
    ),
}


def gzipped(values, encoding="utf-8", **form):
    return gzip.compress(csv(values, **form).encode(encoding))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_task(layout):
    found = load(LAYOUTS[layout]())
    assert_is_the_task(found)
    assert "in order" in doubts(found) if layout == "zip of text" else not found.receipt.doubts


def test_classes_get_their_names():
    assert load(LAYOUTS["gnn-benchmark"]()).task.class_names == ("a", "b", "c")


def test_splits_as_masks_lists_and_folds():
    whole = {"edges": PAIRS, "node_features": X, "node_labels": Y}
    lists = {f"idx_{part}": nodes for part, nodes in PARTS.items()}
    for split in (MASKS, lists, {name: mask.astype(np.uint8) for name, mask in MASKS.items()}):
        assert_is_the_task(load(npz(**whole, **split)), split=True)
    folds = {f"{name}s": np.array([mask, np.roll(mask, 1)]) for name, mask in MASKS.items()}
    files = {f"split_{k}.npz": npz(**{n: m[k] for n, m in folds.items()}) for k in range(2)}
    for data in (npz(**whole, **folds), zipped({"graph.npz": npz(**whole), **files})):
        assert_is_the_task(found := load(data), split=True)
        assert found.task.other_splits[0].test.tolist() == [0, 7, 8]
    rows = "id,a,b,c,d,label\n" + "".join(f"{n},{csv([X[n]])[:-1]},{Y[n]}\n" for n in range(N))
    files = {f"{part}.txt": csv(nodes) for part, nodes in PARTS.items()}
    found = load(zipped({"edges.csv": csv(PAIRS), "nodes.csv": rows, **files}))
    assert_is_the_task(found, split=True)


def test_nodes_that_count_from_one():
    lists = {f"{part}_idx": nodes + 1 for part, nodes in PARTS.items()}
    for graph in ({"A": A}, {"edges": PAIRS + 1}):
        assert_is_the_task(found := load(mat(**graph, X=X, y=Y, **lists)), first=1, split=True)
        assert not found.receipt.doubts
    assert_is_the_task(found := load(mat(edges=PAIRS + 1, X=X, y=Y)), first=1)
    assert "count from 1" in doubts(found)


def test_bare_graphs():
    expected = {f"{min(pair)}-{max(pair)}": 1 for pair in PAIRS.tolist()}
    files = [npy_of(PAIRS), npy_of(PAIRS.T), npy_of(A.toarray()), npz(PAIRS), mat(M=A)]
    files += [written(sparse.save_npz, A.asformat(form)) for form in ("csc", "coo", "bsr", "dia")]
    files += [
        table(source=PAIRS[:, 0], target=PAIRS[:, 1]),
        table(**{"0": PAIRS[:, 0], "1": PAIRS[:, 1]}),
    ]
    files += [zipped({"toy.csv": csv(PAIRS), "README.md": ""})]
    objects = [PAIRS, PAIRS.T, np.load(io.BytesIO(npz(edges=PAIRS))), loadmat(io.BytesIO(mat(A=A)))]
    for found in (*map(load, files), *map(import_object, objects)):
        assert edges(found) == expected


def test_features_and_classes_as_files_of_their_own():
    for beside in (npz(x=X, y=Y), mat(features=sparse.csc_array(X), labels=Y)):
        for graph in (csv(PAIRS), npy_of(PAIRS.T), written(sparse.save_npz, A)):
            assert_is_the_task(load(graph, beside))
    folds = {name: np.array([mask, ~mask]) for name, mask in MASKS.items()}
    beside = npz(node_features=X, node_labels=np.array(list("abc"))[Y], names=["a"], **folds)
    assert_is_the_task(found := load(csv(PAIRS), beside), split=True)
    assert "first fold" in notes(found) and "not used: 'names'" in notes(found)
    found = load(csv(PAIRS), written(sparse.save_npz, sparse.csr_array(X)))
    assert found.receipt.features == 4
    assert classes(load(csv(PAIRS), npy_of(Y))) == {str(n): str(y) for n, y in enumerate(Y)}


def test_weights_and_direction():
    weights = np.arange(len(PAIRS)) + 0.5
    found = load(npz(edge_index=PAIRS.T, edge_weight=weights, edge_attr=X[:-1]))
    assert edges(found) == {f"{a}>{b}": w for (a, b), w in zip(PAIRS, weights, strict=True)}
    assert found.task.graph.edge_features.shape == (len(PAIRS), 4)
    assert edges(load(npz(edges=np.column_stack([PAIRS, weights]))))["3-4"] == 0.5
    assert "third column" in doubts(load(npz(edges=np.column_stack([PAIRS, range(8)]))))


def test_guesses_are_doubts_that_a_choice_settles():
    rivals = mat(Network=A, Label=Y > 1, Class=Y, Attributes=X)
    assert load(rivals).receipt.classes == 2
    assert "--label Class" in doubts(load(rivals))
    assert_is_the_task(found := load(rivals, label="Class"))
    assert not found.receipt.doubts
    assert_is_the_task(found := load(npz(PAIRS, X, Y)))
    assert "'arr_2' is predicted" in doubts(found)

    several = np.eye(3)[Y]
    several[0, 1] = 1
    found = load(data := mat(network=A, group=sparse.csc_array(several)))
    assert "several classes to 1 node" in doubts(found)
    assert (found.task.targets.tolist(), found.receipt.choices.features) == ([-1, *Y[1:]], ())
    found = load(data, label="group 1")
    assert (found.task.targets == several[:, 1]).all() and not found.receipt.choices.features

    info = np.column_stack([Y % 2 + 1, Y, *[np.arange(N) % 2 + 2005] * 5])
    found = load(mat(A=A, local_info=info))
    assert (found.task.targets == Y - 1).all() and "Facebook100" in doubts(found)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


def test_what_cannot_be_read_says_why():
    broken = parts_of("adj_", A) | {"adj_indices": A.indices + 10**6}
    cases = [
        (npy_of(np.array([Trap()])), "never unpickled"),
        (npz(adj=np.array(Trap()), x=X), "Cannot read 'adj'"),
        (npz(adj=A.toarray(), labels=np.array([Trap()] * N)), "Cannot read 'labels'"),
        (mat(Problem={"A": A}), "struct"),
        (npz(x=X, y=Y), "None of the arrays holds edges"),
        (mat(PAP=A, PLP=A, label=Y), "'PAP', 'PLP' could each hold the edges"),
        (npz(edges=np.array([[0, 1], [2, 3]])), "a row or a column"),
        (npz(edges=PAIRS + 0.5), "whole numbers"),
        (npz(edges=PAIRS * 2, x=X), "names node 14"),
        (npz(adj=A.toarray(), y=Y[1:]), "has 9 nodes"),
        (npz(edges=PAIRS, y=Y, train_idx=[0, 99]), "names node 99"),
        (npz(edges=PAIRS, y=Y, train_mask=[True] * 5), "one value for each"),
        (npz(**broken), "damaged"),
        (zipped({"features.npy": npy_of(X), "labels.npy.gz": gzipped(Y)}), "Add edges.csv"),
        *((data[:-30], "cut short") for data in (npy_of(X), npz(X), mat(A=A), table(a=Y))),
    ]
    for data, cause in cases:
        assert cause in refusal(data)


def test_matlab_tags_are_checked_before_scipy_follows_them():
    data = bytearray(mat(False, A=np.eye(3)))
    assert data[176] == 9  # the type of the numbers
    data[176] = 200
    assert "damaged" in refusal(bytes(data))


def test_limits_hold_before_anything_is_unpacked(monkeypatch):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    huge = written(npy.write_array_header_1_0, header)
    packed = zlib.compress(struct.pack("<II", 14, 2**31))
    wide = parts_of("", A) | {"format": "csr", "shape": (N, 2**40)}
    for data in (
        huge,
        zipped({"x.npy": huge}),
        mat()[:128] + struct.pack("<II", 15, len(packed)) + packed,
        npz(**wide),
        npz(edges=PAIRS, y=np.zeros(600_000, bool)),
    ):
        assert "past the limit" in refusal(data)
    monkeypatch.setattr(parquet.ParquetFile, "read", None)
    monkeypatch.setitem(limits.LIMITS, "values", 999)
    assert "past the limit" in refusal(table(a=[[0] * 1000]))
    monkeypatch.setitem(limits.LIMITS, "bytes when unpacked", 1500)
    twice = {name: gzip.compress(b"1,2\n" * 200) for name in ("edges.csv.gz", "nodes.csv.gz")}
    assert "past the limit" in refusal(zipped(twice))


def test_parquet_keeps_text_gaps_and_names():
    ends = {"who": ["Zoë", "NA b", "007"], "whom": ["007", "Zoë", "x,y"]}
    found = load(table(**ends, weight=[0.5, None, 2], more=[{"a": 1}] * 3))
    assert edges(found) == {"007-Zoë": 0.5, "NA b-Zoë": 1, "007-x,y": 2}
    assert "nested or binary values: 'more'" in notes(found)


def test_parquet_in_other_encodings_and_with_a_damaged_footer():
    ends = pa.table({"source": ["a", "b"], "target": ["b", "c"]})
    for options in ({"column_encoding": "DELTA_BYTE_ARRAY"}, {"row_group_size": 1}):
        data = written(partial(parquet.write_table, ends), use_dictionary=False, **options)
        assert edges(load(data)) == {"a-b": 1, "b-c": 1}
    # A column that turns from optional to required no longer fits its statistics.
    assert b"\x25\x02\x18\x06source" in data
    assert "damaged" in refusal(data.replace(b"\x02\x18\x06source", b"\x00\x18\x06source"))


def ogb(tables, **form):
    files = {f"set/raw/{name}.csv.gz": gzipped(rows, **form) for name, rows in tables.items()}
    split = PARTS if "node-label" in tables else {"train": [1, 2], "valid": [3], "test": [0]}
    files |= {f"set/split/time/{p}.csv.gz": gzipped(rows, **form) for p, rows in split.items()}
    return files | {"set/RELEASE_v1.txt": b"1", "set/mapping/labelidx2name.csv.gz": gzipped([0])}


NODES = {"edge": PAIRS, "num-node-list": [N], "num-edge-list": [8], "node-feat": X, "node-label": Y}
MOLECULES = {
    "num-node-list": [2, 3, 1, 2],
    "num-edge-list": [1, 2, 0, 1],
    "edge": [[0, 1], [0, 1], [1, 2], [1, 0]],
    "node-feat": [[element, *[0] * 8] for element in (5, 7, 5, 5, 6, 7, 5, 5)],
    "edge-feat": [[bond, 0, 0] for bond in (1, 0, 0, 2)],
    "graph-label": [["1", "0"], ["0", ""], ["", "1"], ["1", "1"]],
}


@pytest.mark.parametrize(
    "form", [{}, {"separator": ";", "end": "\r\n"}, {"separator": "\t", "encoding": "utf-16"}]
)
def test_ogb(form):
    assert_is_the_task(load(zipped(ogb(NODES, **form))), split=True)
    found = load(data := zipped(ogb(MOLECULES, **form)))
    graph = found.task.graph
    assert "".join(graph.names) == "COCCNOCC"
    assert graph.graph_of.tolist() == [0, 0, 1, 1, 1, 2, 3, 3]
    assert graph.pairs.tolist() == [[0, 1], [2, 3], [3, 4], [6, 7]]
    assert (graph.feature_count, graph.edge_features.shape[1]) == (3, 3)
    assert (found.task.targets.tolist(), found.task.split.test.tolist()) == ([1, 0, -1, 1], [0])
    assert "2 targets" in doubts(found)
    assert load(data, label="graph-label 1").task.targets.tolist() == [0, -1, 1, 1]


def test_faults_in_ogb_are_named():
    for change, cause in [
        ({"node-label": Y[1:]}, "node-label.csv.gz has 8 lines"),
        ({"edge": PAIRS + 5}, "Edge 1 of edge.csv"),
        ({"node-feat": [*X[:6].tolist(), [1, 2, "x", 4], *X[7:].tolist()]}, "Line 7"),
        ({"num-node-list": [10**8]}, "past the limit"),
    ]:
        assert cause in refusal(zipped(ogb(NODES | change)))
    assert "several kinds" in refusal(zipped({"raw/relations/a___b___c/num-edge-list.csv": "1"}))


def test_a_folder_is_read_as_its_zip(tmp_path):
    for name, content in (ogb(NODES) | {"set/processed/data.pt": b"\x80\x02"}).items():
        Path(tmp_path, name).parent.mkdir(parents=True, exist_ok=True)
        Path(tmp_path, name).write_bytes(content)
    assert_is_the_task(read_source(tmp_path / "set", None, Choices()).load(), split=True)
    (tmp_path / "empty").mkdir()
    with pytest.raises(GnnvizError, match="no graph file"):
        read_source(tmp_path / "empty", None, Choices()).load()


def test_a_file_that_is_left_out_is_a_doubt():
    files = {"edges.csv": csv(PAIRS), "labels.npy": npy_of(Y), "extra.csv": csv(X)}
    assert "Not read: 'extra.csv'" in doubts(load(zipped(files)))
