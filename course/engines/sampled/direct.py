"""Draws from a posterior that is known exactly, when only the prediction has to be sampled."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from course.engines.case import Case
from course.engines.linear import normalised
from course.engines.sampled import proposals
from course.engines.sampled.units import MOST_CELLS, Sample, Units, combine, join
from course.engines.worlds import Network, Node, ancestors, compute
from course.equations.affine import Affine
from course.language.arrays import Value, spread


def from_prior(network: Network, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Equally likely units, where nothing was seen: a column for each target."""
    noise = {node: node.noise for node in network.nodes if node.noise}
    step = min(size, max(1000, MOST_CELLS // (len(network.nodes) + len(noise) + 1)))
    # Two batches are skipped, so that a seed gives the table that it did in the first release.
    batches = (
        {node: law.draw(count, random) for node, law in noise.items()}
        for count in (1, 16, *[step] * math.ceil(size / step))
    )
    parts = [
        [spread(compute(x, values), step) for x in network.targets]
        for values in islice(batches, 2, None)
    ]
    return [join(columns)[:size] for columns in zip(*parts, strict=True)]


def from_cases(
    cases: list[Case],
    targets: Sequence[Node],
    size: int,
    random: np.random.Generator,
    weighted: bool,
) -> Sample:
    """If `weighted`, what is rare is drawn more often. Otherwise the units are equally likely."""
    chances = normalised([case.log_weight for case in cases]) if len(cases) > 1 else np.ones(1)
    cases, chances = [x for x, p in zip(cases, chances, strict=True) if p], chances[chances > 0]
    step, batches = max(1000, MOST_CELLS // (len(ancestors(targets)) + len(cases[0].sources))), []
    for left in range(size, 0, -step):
        count = min(step, left)
        if weighted:
            rows, logs = proposals.every_row(chances, count, random)
        else:
            rows, logs = np.sort(random.choice(len(cases), count, p=chances)), np.zeros(count)
        used, counts = np.unique(rows, return_counts=True)
        parts = [_draw(cases[i], n, random, weighted) for i, n in zip(used, counts, strict=True)]
        values = parts[0][0]
        if len(parts) > 1:
            shared = [node for node in values if all(node in each for each, _ in parts)]
            values = {n: join([spread(x[n], len(own)) for x, own in parts]) for n in shared}
        units = Units(values, logs + join([own for _, own in parts]))
        find = units.value if weighted else lambda node, known=values: compute(node, known)
        units.values = {target: find(target) for target in targets}
        batches.append(units)
    return combine(batches, targets)


def _draw(
    case: Case, size: int, random: np.random.Generator, weighted: bool
) -> tuple[dict[Node, Value], np.ndarray]:
    """The noise and the known values of some units, and their log weights."""
    live = np.flatnonzero(case.loadings.any(axis=0)).tolist()
    sources, logs = np.zeros((len(live), size)), np.zeros(size)
    for row, index in enumerate(live):
        if source := case.sources[index]:
            sources[row], own = proposals.draw(
                source, size, random, weighted / (1 + len(live)), None
            )
            logs += own
    values = {}
    for node, value in case.values.items():
        if not isinstance(value, Affine):
            values[node] = value
        elif node.noise:
            constant, slopes = case.in_sources(value)
            used = slopes[live].nonzero()[0]
            found = constant + slopes[live][used] @ sources[used] if len(used) else constant
            is_whole = node.noise.discrete and node.noise.probes.dtype.kind == "i"
            values[node] = np.rint(spread(found, size)).astype(int) if is_whole else found
    return values, logs
