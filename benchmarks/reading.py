"""Time and memory of a whole load, at 100,000 and 1 million edges, to show linear growth.

Name formats on the command line to run only those. Each load runs in a process of its own.
"""

import gzip
import io
import json
import multiprocessing
import sys
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import timing
from gnnviz.loading import Choices
from gnnviz.loading.imported import import_file

LOADS = {100_000: 5, 1_000_000: 1}  # by edges; a short load is noisy, so the median counts
EDGES_A_NODE = 10
MOST_GROWTH = 15  # for ten times the edges; sorting and cache misses add a little

Edges = list[tuple[int, int, float]]


def template(head: str, node: str, middle: str, edge: str, foot: str) -> Callable[..., bytes]:
    def write(count: int, edges: Edges) -> bytes:
        nodes = "".join(node.format(n) for n in range(1, count + 1))
        body = "".join(edge.format(*ends) for ends in edges)
        return (head.format(nodes=count, edges=len(edges)) + nodes + middle + body + foot).encode()

    return write


def node_link(count: int, edges: Edges) -> bytes:
    links = [{"source": a, "target": b, "weight": weight} for a, b, weight in edges]
    return json.dumps({"nodes": [{"id": n + 1} for n in range(count)], "links": links}).encode()


def workbook(_: int, edges: Edges) -> bytes:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("source", "target", "weight"), *edges]:
        sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def saved(save: Callable[..., Any], *values: Any, **named: Any) -> bytes:
    save(stream := io.BytesIO(), *values, **named)
    return stream.getvalue()


def arrays(_: int, edges: Edges) -> bytes:
    table = np.array(edges) - (1, 1, 0)
    return saved(np.savez_compressed, edges=table[:, :2].astype(int), edge_weight=table[:, 2])


def matlab(_: int, edges: Edges) -> bytes:
    from scipy.io import savemat

    return saved(savemat, {"edges": np.array(edges)}, do_compression=True)


def columnar(_: int, edges: Edges) -> bytes:
    import pyarrow
    from pyarrow import parquet

    table = pyarrow.table(list(zip(*edges, strict=True)), names=["source", "target", "weight"])
    return saved(partial(parquet.write_table, table))


def ogb(count: int, edges: Edges) -> bytes:
    tables = {
        "edge": "".join(f"{a},{b}\n" for a, b, _ in edges),
        "num-node-list": str(count + 9),
        "num-edge-list": str(len(edges)),
    }
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, text in tables.items():
            archive.writestr(f"raw/{name}.csv.gz", gzip.compress(text.encode(), 1))
    return stream.getvalue()


WRITERS = {
    "csv": template("source,target,weight\n", "", "", "{},{},{}\n", ""),
    "mtx": template(
        "%%MatrixMarket matrix coordinate real general\n{nodes} {nodes} {edges}\n",
        *("", "", "{} {} {}\n", ""),
    ),
    "pajek": template("*Vertices {nodes}\n", '{0} "v{0}"\n', "*Edges\n", "{} {} {}\n", ""),
    "json": node_link,
    "graphml": template(
        '<graphml><key id="w" for="edge" attr.name="weight" attr.type="double"/><graph>\n',
        *('<node id="{}"/>\n', ""),
        *('<edge source="{}" target="{}"><data key="w">{}</data></edge>\n', "</graph></graphml>"),
    ),
    "gexf": template(
        *("<gexf><graph><nodes>\n", '<node id="{}"/>\n', "</nodes><edges>\n"),
        *('<edge source="{}" target="{}" weight="{}"/>\n', "</edges></graph></gexf>"),
    ),
    "gml": template(
        "graph [\n", "node [ id {} ]\n", "", "edge [ source {} target {} weight {} ]\n", "]"
    ),
    "dot": template("graph {{\n", "{};\n", "", "{} -- {} [weight={}];\n", "}"),
    "xlsx": workbook,
    "npy": lambda _, edges: saved(np.save, np.array(edges)[:, :2].astype(int).T),
    "npz": arrays,
    "mat": matlab,
    "parquet": columnar,
    "ogb": ogb,
}


def random_edges(count: int) -> Edges:
    """Eight planted groups, so that detecting communities has work to do."""
    generator = np.random.default_rng(0)
    nodes = count // EDGES_A_NODE
    sources, targets = generator.integers(nodes, size=(2, count))
    targets = np.where(generator.random(count) < 0.8, targets // 8 * 8 + sources % 8, targets)
    weights = generator.integers(1, 100, count) / 10
    return list(zip((sources + 1).tolist(), (targets + 1).tolist(), weights.tolist(), strict=True))


def load(data: bytes, warm_up: bytes, edges: int) -> tuple[float, float]:
    import_file(warm_up)
    # The same features at both sizes: left to itself, the smaller graph would get cheaper ones.
    choices = Choices(fallback="structural")
    seconds, megabytes, imported = timing.cost(lambda: import_file(data, choices=choices))
    assert imported.receipt.edges_stored == edges
    return seconds, megabytes


def main() -> bool:
    print(f"{'format':<9}{'seconds':>16}{'growth':>8}{'megabytes':>16}{'growth':>8}")
    linear = True
    for name in sys.argv[1:] or WRITERS:
        write, results = WRITERS[name], []
        for size, loads in LOADS.items():
            job = (
                write(size // EDGES_A_NODE, random_edges(size)),
                write(8, random_edges(80)),
                size,
            )
            with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
                results.append(np.median([pool.apply(load, job) for _ in range(loads)], axis=0))
        (quick, small), (slow, large) = results
        met = max(slow / quick, large / small) <= MOST_GROWTH
        linear &= met
        print(
            f"{name:<9}{quick:>8.2f}{slow:>8.2f}{slow / quick:>7.1f}x"
            f"{small:>8.0f}{large:>8.0f}{large / small:>7.1f}x  {'' if met else 'NOT LINEAR'}",
            flush=True,
        )
    return linear


if __name__ == "__main__":
    sys.exit(not main())
