"""Time counterfactuals beside DoWhy 0.14 and hand-written NumPy, on the same models and tables.

    pip install . dowhy==0.14
    python -m benchmarks.counterfactuals

Times are wall times, the best of several runs taken in turn. All three must give the same numbers.
DoWhy is handed the true equations as bare NumPy, which spares it scikit-learn's overhead.

From 100,000 rows, the goal is 5 times DoWhy's speed for a linear model, and at most 1.5 times
plain NumPy's time for any other.
"""

import subprocess
import sys
import timeit
import tracemalloc

import numpy as np
import pandas as pd
from scipy.stats import bernoulli, norm

from course import SCM, Study, variables, with_parents

try:
    import networkx as nx
    from dowhy import gcm
except ImportError:
    gcm = None

NO_DOWHY = """\
DoWhy is not installed, so the comparison with it is left out. It holds SciPy back, so give it an
environment of its own. From the repository's root:

    python -m venv ../dowhy-env
    ../dowhy-env/bin/pip install . dowhy==0.14
    ../dowhy-env/bin/python -m benchmarks.counterfactuals"""
SHAPES = [(1_000_000, 3), (300_000, 8), (100_000, 3), (100_000, 20), (100_000, 100)]
SHAPES += [(50_000, 4), (10_000, 100), (1_000, 10), (1, 3), (1, 20)]
CURVES = {"linear": lambda x: x, "tanh": np.tanh, "abs": np.abs}  # abs leaves overhead in full view
GOAL_ROWS, LEAST_SPEED_UP, MOST_OVER_NUMPY = 100_000, 5, 1.5


def random_graph(width, curve):
    """For each variable after the first, up to three parents and its mean given them."""
    random, graph = np.random.default_rng(width), {}
    for i in range(1, width):
        earlier = {i - 1, *random.integers(0, i, 2).tolist()}
        slopes = random.uniform(0.1, 0.4, len(earlier)).tolist()

        def mean(*parents, slopes=slopes):
            total = sum(slope * parent for slope, parent in zip(slopes, parents, strict=True))
            return CURVES[curve](total)

        graph[f"V{i}"] = (sorted(f"V{j}" for j in earlier), mean)
    return graph


def ladder_model(graph):
    parts = {"U_V0": norm(), "V0": lambda U_V0: U_V0}
    for name, (parents, mean) in graph.items():
        parts[f"U_{name}"] = norm()
        additive = lambda *values, mean=mean: mean(*values[:-1]) + values[-1]  # noqa: E731
        parts[name] = with_parents([*parents, f"U_{name}"], additive)
    return SCM(**parts)


def dowhy_model(graph, frame):
    class Known(gcm.PredictionModel):
        """Gives DoWhy the true equation, so that it has nothing to estimate."""

        def __init__(self, mean):
            self.mean = mean

        def fit(self, X, Y):
            pass

        def predict(self, X):
            return self.mean(*X.T).reshape(-1, 1)

        def clone(self):
            return Known(self.mean)

    arrows = [(parent, name) for name, (parents, _) in graph.items() for parent in parents]
    model = gcm.InvertibleStructuralCausalModel(nx.DiGraph(arrows))
    model.set_causal_mechanism("V0", gcm.EmpiricalDistribution())
    for name, (_, mean) in graph.items():
        model.set_causal_mechanism(name, gcm.AdditiveNoiseModel(Known(mean)))
    gcm.fit(model, frame)
    return model


def by_hand(graph, frame):
    real = {name: frame[name].to_numpy() for name in frame}
    imagined = {"V0": np.ones(len(frame))}
    for name, (parents, mean) in graph.items():
        noise = real[name] - mean(*(real[parent] for parent in parents))
        imagined[name] = mean(*(imagined[parent] for parent in parents)) + noise
    return pd.DataFrame(imagined, copy=False)


def seconds(*jobs):
    """The jobs take turns, so that a busy spell slows them all alike."""
    rounds = []
    while len(rounds) < 5 or np.sum(rounds) < 0.3 * len(jobs):
        rounds.append([min(timeit.repeat(job, number=1, repeat=2)) for job in jobs])
    return np.min(rounds, axis=0)


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def compare(rows, width, curve):
    graph = random_graph(width, curve)
    model = ladder_model(graph)
    frame, rival = model.sample(rows), dowhy_model(graph, model.sample(100))
    jobs = [
        lambda: model.counterfactuals(frame, V0=1.0),
        lambda: gcm.counterfactual_samples(rival, {"V0": lambda _: 1.0}, observed_data=frame),
        lambda: by_hand(graph, frame),
    ]
    for job in jobs[:2]:
        np.testing.assert_allclose(job()[frame.columns], jobs[2](), atol=1e-9)
    ours, theirs, plain = seconds(*jobs)
    memory = [f"{peak_bytes(job) / (8 * frame.size):.1f}x" if rows > 1 else "" for job in jobs[:2]]
    label = f"{rows:,} x {width}, {curve}"
    met = theirs / ours >= LEAST_SPEED_UP if curve == "linear" else ours / plain <= MOST_OVER_NUMPY
    goal = "" if rows < GOAL_ROWS else "met" if met else "missed"
    show(label, *timings(ours, theirs, plain), goal, *memory)
    if rows == 1:
        unit, last = frame.iloc[0].to_dict(), f"V{width - 1}"
        ours, theirs = seconds(lambda: model.see(**unit).imagine(V0=1.0).E(last), jobs[1])
        show("the same, by `see`", *timings(ours, theirs, plain), "", "", "")


def timings(ours, theirs, plain):
    return *map(ms, (ours, theirs, plain)), f"{theirs / ours:.1f}x", f"{ours / plain:.2f}x"


def chain_of_coins(length):
    parts = {f"U{i}": bernoulli(0.1) for i in range(length)} | {"V0": lambda U0: U0}
    for i in range(1, length):
        parts[f"V{i}"] = with_parents([f"V{i - 1}", f"U{i}"], lambda v, u: v ^ u)
    last = f"V{length - 1}"
    return lambda: SCM(**parts).see(V0=1, **{last: 1}).imagine(V0=0).E(last)


def queries():
    X, Y = variables("X Y")
    coins = SCM(A=bernoulli(0.5), U=bernoulli(0.2), X=lambda A: A, Y=lambda X, U: X ^ U)
    line = SCM(A=norm(), U=norm(), X=lambda A: A, Y=lambda X, U: 2 * X + U)
    kink = SCM(A=norm(), U=norm(), X=lambda A: A, Y=lambda X, U: np.maximum(0, X + U))
    table = kink.sample(100_000)
    data = {
        "experiment": {1: (16, 1000), 0: (14, 1000)},
        "observed": {(1, 1): 2, (1, 0): 998, (0, 1): 28, (0, 0): 972},
    }
    return {
        "Finite: PN from two coins": lambda: coins.pn(X, Y),
        "Finite: build a chain of 60 coins and ask": chain_of_coins(60),
        "Finite: the same with 600": chain_of_coins(600),
        "Gaussian, with partial evidence": lambda: line.see(Y=1).imagine(X=0).E(Y),
        "Sampled, 100,000 units": lambda: line.see(X * Y > 1).imagine(X=0).E(Y),
        "Table of 100,000 rows under max(0, X + U)": lambda: kink.counterfactuals(table, X=X - 1),
        "Build a study and bound PN": lambda: Study(**data, assume=[]).pn(),
        "The same at 95% confidence": lambda: Study(**data, assume=[], confidence=0.95).pn(),
    }


def import_seconds():
    code = "import time; t = time.time(); import course; print(time.time() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))


def ms(duration):
    return f"{1000 * duration:,.2f}"


def show(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def beside_dowhy():
    gcm.config.disable_progress_bars()
    times = "Ladder ms", "DoWhy ms", "NumPy ms", "DoWhy / Ladder", "Ladder / NumPy"
    show("Table", *times, "Goal", "Peak / table", "DoWhy's")
    show(*["---"] * 9)
    for rows, width in SHAPES:
        for curve in CURVES:
            compare(rows, width, curve)


def main():
    if gcm:
        beside_dowhy()
    else:
        print(NO_DOWHY)
    print()
    show("Job", "ms")
    show("---", "---")
    for label, job in queries().items():
        show(label, ms(*seconds(job)))
    show("`import course`", ms(import_seconds()))


if __name__ == "__main__":
    main()
