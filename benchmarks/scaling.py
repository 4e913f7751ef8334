"""How the CPU time of each kind of query grows with its size.

    python -m benchmarks.scaling [SEED]

The seed picks the data and the networks, all synthetic. Each time is the first query of a new
model, the best of two. The goals: ten times the size costs about ten times as much, an equation
that needs a call for each row costs at most 3 times a plain loop, and a network of 37 variables
answers exactly in under 0.1 s.
"""

import math
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import laplace, norm, uniform
from sklearn.linear_model import Ridge

from benchmarks.networks import random_tables, with_thresholds
from benchmarks.standard_errors import series
from course import SCM, variables, with_parents

X, Y = variables("X Y")
NORMAL = norm()


def by_row(curve, rows, seed):
    def equation(X, U):
        return curve(X) + U

    def loop():
        units = zip(frame["X"].tolist(), frame["Y"].tolist(), strict=True)
        return frame.assign(Y=[equation(x + 1, y - equation(x, 0.0)) for x, y in units])

    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 2)), columns=["X", "Y"])
    model = SCM(A=NORMAL, U=NORMAL, X=lambda A: A, Y=equation)
    return lambda: model.counterfactuals(frame, X=X + 1), loop


def predictions(rows, seed):
    fitted = Ridge().fit([[0], [1], [2]], [0, 1, 3])
    return by_row(lambda x: fitted.predict([[x]])[0], rows, seed)


def confounded(hidden, treatment, rows, seed):
    model = SCM(H=hidden, A=NORMAL, U=NORMAL, X=treatment, Y=lambda X, H, U: X * H + U)
    frame = model.sample(rows, seed)
    return lambda: model.counterfactuals(frame, X=0, seed=0), None


def helped(rows, seed):
    model = SCM(
        A=NORMAL,
        V=uniform(),
        U=uniform(),
        Z=lambda A: A,
        X=lambda Z, V: V < expit(Z),
        Y=lambda X, Z, U: U < expit(X - Z),
    )
    frame = model.sample(rows, seed)
    frame.loc[::7, "Y"] = np.nan
    return lambda: model.each_row(frame).P(Y(X=1) == 1, Y(X=0) == 0), None


def chain(step, steps):
    parts = {"X0": NORMAL}
    for t in range(1, steps + 1):
        parts |= {f"U{t}": NORMAL, f"X{t}": with_parents([f"X{t - 1}", f"U{t}"], step)}
    return parts


def queue(steps, seed):
    def step(x, u):
        return max(0, x + u)

    def loop():
        random = np.random.default_rng(seed)
        states = random.normal(size=100_000).tolist()
        for _ in range(steps):
            pairs = zip(states, random.normal(size=len(states)).tolist(), strict=True)
            states = [step(x, u) for x, u in pairs]
        return np.mean(states)

    model = SCM(**chain(step, steps))
    return lambda: model.E(f"X{steps}", seed=seed), loop


def linear_series(every, steps, seed):
    parts = chain(lambda x, u: 0.9 * x + u, steps)
    for t in range(steps, 0, -(every or steps)):
        parts |= {f"V{t}": NORMAL, f"Y{t}": with_parents([f"X{t}", f"V{t}"], lambda x, v: x + v)}
    model = SCM(**parts)
    seen = SCM(**parts).sample(1, seed).filter(like="Y").iloc[0].to_dict()
    return lambda: model.see(**seen).imagine(X1=0).E(f"X{steps}"), None


def curved_series(steps, seed):
    model, seen, _ = series(steps, seed)
    return lambda: model.see(**seen).imagine(X1=0).E(f"X{steps}", samples=20_000), None


def network(build, size, seed):
    model = build(*random_tables(size, seed))
    seen = model.sample(1, seed).iloc[0, 2::4].to_dict()
    model = build(*random_tables(size, seed))

    def ask():
        if not model.see(**seen).imagine(V1=0, V6=0).P(**{f"V{size - 1}": 1}).exact:
            print("The next answer was sampled.")

    return ask, None


def tables(coupling):
    return partial(network, partial(SCM.from_tables, coupling=coupling))


JOBS = {
    "Table with `math.tanh`, rows": (partial(by_row, math.tanh), 100_000),
    "Table with scikit-learn's `predict` on each row, rows": (predictions, 1566),
    "Table with a hidden normal confounder, rows": (
        partial(confounded, NORMAL, lambda H, A: H + A),
        1000,
    ),
    "The same, Laplace, with a binary treatment": (
        partial(confounded, laplace(), lambda H, A: H + A > 0),
        1000,
    ),
    "Each row's PNS, with missing cells, rows": (helped, 10_000),
    "`max(0, x + u)`, steps": (queue, 5),
    "Linear series seen at its end, steps": (partial(linear_series, None), 50),
    "Linear series seen at each step, steps": (partial(linear_series, 1), 50),
    "Curved series seen at each step, steps": (curved_series, 10),
    "Network written with `U < p`, variables": (partial(network, with_thresholds), 37),
    "Network from tables, ordered": (tables("ordered"), 37),
    "Network from tables, Gumbel-max": (tables("gumbel-max"), 37),
    "Network from tables, independent": (tables("independent"), 37),
}


def cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def measure(make, size, seed):
    """Ladder's time, and that of a plain loop if there is one."""
    ours, loops = [], []
    while len(ours) < 2 and sum(ours) < 2:
        job, loop = make(size, seed)
        ours.append(cpu_seconds(job))
        loops.append(cpu_seconds(loop) if loop else None)
    return min(ours), loop and min(loops)


def main(seed=0):
    print("| Job | Size | CPU s | Ten times | Growth | Over a plain loop |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, (make, size) in JOBS.items():
        (small, loop), (large, long_loop) = (measure(make, n, seed) for n in (size, 10 * size))
        ratios = f"{small / loop:.1f}x, {large / long_loop:.1f}x" if loop else ""
        cells = name, f"{size:,}", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}x", ratios
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
