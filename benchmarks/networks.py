"""Synthetic Bayesian networks. With 37 variables, one has about the size of the ALARM network."""

import numpy as np
from scipy.stats import uniform

from course import SCM, with_parents


def random_tables(size, seed):
    """Two to four levels for each variable, and up to four parents among the eight before it."""
    random, tables, parents, levels = np.random.default_rng(seed), {}, {}, {}
    for i in range(size):
        name, near = f"V{i}", list(levels)[-8:]
        count = min(len(near), random.choice(5, p=[0.3, 0.2, 0.4, 0.07, 0.03]))
        parents[name] = random.permutation(near)[:count].tolist()
        levels[name] = int(random.choice([2, 3, 4], p=[0.35, 0.45, 0.2]))
        tables[name] = random.dirichlet([1] * levels[name], [levels[x] for x in parents[name]])
    return tables, parents


def with_thresholds(tables, parents):
    """The same network as a person would write it, with uniform noise and `U < p`."""
    parts = dict.fromkeys((f"U_{name}" for name in tables), uniform())
    for name, table in tables.items():
        ends = {key: table[key].cumsum()[:-1].tolist() for key in np.ndindex(table.shape[:-1])}

        def equation(*values, ends=ends):
            for level, p in enumerate(ends[values[:-1]]):
                if values[-1] < p:
                    return level
            return level + 1

        parts[name] = with_parents([*parents[name], f"U_{name}"], equation)
    return SCM(**parts)
