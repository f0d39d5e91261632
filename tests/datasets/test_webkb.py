import numpy as np
import pytest

from gnnviz.datasets.downloaded import download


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
