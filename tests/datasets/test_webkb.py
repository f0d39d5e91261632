from io import BytesIO

import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.datasets.downloaded import download
from gnnviz.errors import GnnvizError


@pytest.mark.parametrize(
    ("name", "links", "loops", "edges", "split", "class_sizes"),
    [
        ("texas", 325, 16, 279, [87, 59, 37], [33, 1, 18, 101, 30]),
        ("cornell", 298, 3, 277, [87, 59, 37], [38, 16, 30, 82, 17]),
        ("wisconsin", 515, 16, 450, [120, 80, 51], [10, 70, 118, 32, 21]),
    ],
)
def test_counts(stored_task, name, links, loops, edges, split, class_sizes):
    task = stored_task(name)
    graph, parts = task.graph, list(task.split.parts().values())
    assert graph.directed
    assert (len(graph.senders), len(graph.pairs)) == (links, edges)
    assert (graph.senders == graph.receivers).sum() == loops
    assert (graph.features.format, graph.features.dtype) == ("csr", np.float32)
    assert graph.features.shape == (sum(class_sizes), 1703)
    assert np.bincount(task.targets).tolist() == class_sizes
    assert len(task.class_names) == 5
    assert [len(part) for part in parts] == split
    assert sorted(np.concatenate(parts)) == list(range(graph.node_count))


def test_every_line_of_the_files_is_in_the_task(stored_task):
    task = stored_task("texas")
    names = "out1_graph_edges.txt", "out1_node_feature_label.txt"
    files = download.fetch("texas", only=names)
    links, pages = (map(bytes.split, files[name].splitlines()[1:]) for name in names)
    assert {(int(source), int(target)) for source, target in links} == set(
        zip(task.graph.senders, task.graph.receivers, strict=True)
    )
    features = task.graph.features.toarray()
    for page, words, label in pages:
        counts = np.array(words.split(b","), dtype=int)
        assert np.allclose(features[int(page)], counts / counts.sum())
        assert task.targets[int(page)] == int(label)


def test_the_folds_are_the_ten_splits_in_order(stored_task):
    task, files = stored_task("texas"), download.fetch("texas")
    assert task.fold_count == 10
    for number in range(10):
        masks = np.load(BytesIO(files[f"texas_split_0.6_0.2_{number}.npz"]))
        expected = masks["train_mask"] + 2 * masks["val_mask"] + 3 * masks["test_mask"]
        assert (task.fold(number + 1).part_numbers == expected).all()


def test_a_cache_with_the_first_split_alone_still_works_offline(stored_task, monkeypatch, tmp_path):
    whole, folder = stored_task("texas"), tmp_path / "data" / "texas"
    folder.mkdir(parents=True)
    for name, content in download.fetch("texas").items():
        if name.endswith((".txt", "_0.npz")):
            (folder / name).write_bytes(content)
    monkeypatch.delenv("GNNVIZ_DATA", raising=False)
    monkeypatch.setenv("GNNVIZ_CACHE", str(tmp_path))
    task = datasets.find("texas").load(None)
    assert task.fold_count == 1
    assert (task.part_numbers == whole.part_numbers).all()
    (folder / "texas_split_0.6_0.2_0.npz").unlink()
    with pytest.raises(GnnvizError, match="could not be downloaded"):
        datasets.find("texas").load(None)
