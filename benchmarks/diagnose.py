"""The debugger on large graphs: its time beside a plain loop's, its growth, and its memory."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import torch

from benchmarks import timing
from gnnviz import diagnose

NODE_COUNTS = (25_000, 100_000)
CHANNELS = 16
DEGREE = 5
MEMORY_LIMIT_GB = 2.0
# How much more an edge may cost in the large graph, which no longer fits in any cache.
LINEARITY = 1.5
LOOP_STEPS = 500  # as many as `diagnose` may take
# The most that a full diagnosis of a cycle may cost, with its remedies, in plain loops.
LOOPS = 3.0
# The weight's gain for each verdict.
GAINS = {"converged": 0.6, "oscillating": -3.0}


def run(node_count: int, gain: float) -> tuple[str, float, float, float]:
    """The verdict, its CPU seconds, those of a plain loop, and the process's peak memory in GB."""
    generator = torch.Generator().manual_seed(0)
    senders = torch.randint(node_count, (node_count, DEGREE), generator=generator)
    axes = torch.linalg.qr(torch.randn(CHANNELS, CHANNELS, generator=generator))[0]
    weight = axes * torch.tensor([gain, *torch.linspace(-0.3, 0.3, CHANNELS - 1)]) @ axes.T
    bias = 0.3 * torch.randn(node_count, CHANNELS, generator=generator)

    def step(z: torch.Tensor) -> torch.Tensor:
        mean = torch.nn.functional.embedding_bag(senders, z, mode="mean")
        return torch.tanh(mean @ weight + bias)

    def loop() -> None:
        z = torch.zeros_like(bias)
        for _ in range(LOOP_STEPS):
            z = step(z)

    edges = torch.stack([senders.ravel(), torch.arange(node_count).repeat_interleave(DEGREE)])
    seconds, report = timing.measure(lambda: diagnose(step, torch.zeros_like(bias), edges=edges))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return report.verdict, seconds, timing.measure(loop)[0], gigabytes


def main() -> bool:
    met = True
    print(f"{'verdict':<14}{'nodes':>9}{'edges':>10}{'CPU s':>8}{'µs/edge':>9}", end="")
    print(f"{'peak GB':>9}{'loops':>7}")
    # A fresh process for each run, since peak memory never falls.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for expected, gain in GAINS.items():
            costs = []
            for nodes in NODE_COUNTS:
                verdict, seconds, loop, peak = pool.submit(run, nodes, gain).result()
                edges = nodes * DEGREE
                costs.append(1e6 * seconds / edges)
                print(
                    f"{verdict:<14}{nodes:>9,}{edges:>10,}{seconds:>8.1f}{costs[-1]:>9.0f}"
                    f"{peak:>9.2f}{seconds / loop:>7.1f}",
                    flush=True,
                )
                met &= verdict == expected and peak <= MEMORY_LIMIT_GB
            met &= costs[-1] <= LINEARITY * costs[0]
            met &= expected != "oscillating" or seconds <= LOOPS * loop
    outcome = "met" if met else "NOT MET"
    print(
        f"Within {MEMORY_LIMIT_GB:g} GB, at up to {LINEARITY:g}x the time an edge, and the large "
        f"cycle within {LOOPS:g} plain loops: {outcome}"
    )
    return met


if __name__ == "__main__":
    sys.exit(not main())
