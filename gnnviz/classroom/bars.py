"""Votes, counted into the bars that the class sees."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gnnviz.lessons.judging import judge
from gnnviz.lessons.outcome import Outcome
from gnnviz.lessons.steps import Step
from gnnviz.lessons.typed_numbers import readings

MOST_NUMBERS = 5
_COVERED = 0.6  # the share of the votes that the numbers shown should stand for


class Bar(NamedTuple):
    label: str
    counts: tuple[int, ...]  # one for each round
    right: bool


def bars(step: Step, rounds: Sequence[Sequence[str]], found: Outcome | None) -> list[Bar]:
    """`found` is given once the class may know it."""
    counts = [Counter(votes) for votes in rounds]
    if step.answer:
        return _of_numbers(step, counts, found)
    right = found.right if found else ()
    return [Bar(c, tuple(each[c] for each in counts), c in right) for c, _ in step.choices]


def _of_numbers(step: Step, counts: list[Counter[str]], found: Outcome | None) -> list[Bar]:
    """The most frequent, by size. Only values reach the screen, never the text that was typed."""
    percent, total = step.answer.endswith("%"), sum(counts, Counter[str]())
    right = {typed for typed in total if found and judge(found, typed).right}
    values = {typed: _value(typed, percent) for typed in total.keys() - right}
    groups = _most_frequent(values, total)

    def bar(label: str, members: set[str], is_right: bool = False) -> Bar:
        return Bar(label, tuple(sum(each[typed] for typed in members) for each in counts), is_right)

    placed = []
    for value, members in groups.items():
        rounded = any(f"{values[typed]:.6g}" != f"{value:.6g}" for typed in members)
        written = f"{100 * value:g}%" if percent else f"{value:g}"
        placed.append((value, bar("about " * rounded + written.replace("-", "−"), members)))
    if found:
        placed.append((found.number or 0, bar(found.right[0], right, True)))
    others = set(values).difference(*groups.values())
    return [each for _, each in sorted(placed)] + [bar("Other numbers", others)] * bool(others)


def _most_frequent(values: Mapping[str, float], total: Counter[str]) -> dict[float, set[str]]:
    """Estimates that all differ are rounded until they have something in common."""
    for digits in (4, 3, 2, 1):
        groups: dict[float, set[str]] = {}
        for typed, value in values.items():
            groups.setdefault(float(f"{value:.{digits}g}") + 0.0, set()).add(typed)
        sizes = {value: sum(total[typed] for typed in group) for value, group in groups.items()}
        top = sorted(sizes, key=lambda value: (-sizes[value], value))[:MOST_NUMBERS]
        if sum(sizes[value] for value in top) >= _COVERED * sum(sizes.values()):
            break
    return {value: groups[value] for value in top}


def _value(typed: str, percent: bool) -> float:
    value = readings(typed)[0]
    return value / 100 if percent and "%" not in typed and abs(value) > 1 else value
