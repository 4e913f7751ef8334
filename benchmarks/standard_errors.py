"""How often a sampled answer lies within 1.96 standard errors of the truth, which should be 95%.

    python -m benchmarks.standard_errors [REPEATS]

The truths come from symmetry, formulas or quadrature. Where finite noise is summed over, the
standard error is still that of drawing it, so it errs on the safe side.
"""

import sys
import time
from functools import partial

import numpy as np
from scipy.integrate import quad
from scipy.stats import bernoulli, cauchy, lognorm, norm, pareto, t, uniform

from course import SCM, variables, with_parents

X, Y, C = variables("X Y C")
SAMPLES = 10_000


def far_sum(law, seen):
    return SCM(X=law, U=law, Y=lambda X, U: X + U).see(Y=seen).imagine(X=0), Y, seen / 2


def far_curve():
    """Either U is a million, or X is a hundred."""
    query = SCM(X=t(3), U=cauchy(), Y=lambda X, U: X**3 + U).see(Y=1e6)
    by_x = t(3).pdf(100) / (3 * 100**2)
    return query, X > 50, by_x / (by_x + cauchy.pdf(1e6))


def rare_cause(noise, cause, seen):
    model = SCM(W=noise, X=norm(), U=norm(), C=cause, Y=lambda C, X, U: 8 * C + np.tanh(X) + U)
    off, on = (
        quad(lambda x, c=c: norm.pdf(x) * norm.pdf(seen - 8 * c - np.tanh(x)) * 1e9, -9, 9)[0]
        for c in (0, 1)
    )
    return model.see(Y=seen), C, 1e-7 * on / (1e-7 * on + (1 - 1e-7) * off)


def rare_loss():
    model = SCM(X=norm(), U=norm(), Y=lambda X, U: 1e8 * (X > 5.5) + np.tanh(X) * U)
    return model, Y, 1e8 * norm.sf(5.5)


def heavy_mean(law):
    return SCM(X=law, U=norm(), Y=lambda X, U: X * (1 + np.tanh(U))), Y, law.mean()


def series(steps, seed=0):
    """A nearly linear series, noisy observations of it, and its last mean by a filter on a grid."""
    noise, random = norm(), np.random.default_rng(seed)
    parts, seen, state = {"X0": noise}, {}, random.normal()
    grid = np.linspace(-12, 12, 601)
    moves, belief = norm.pdf(grid[:, None] - 0.8 * grid - 0.1 * np.sin(grid)), norm.pdf(grid)
    for i in range(1, steps + 1):
        parts |= {f"U{i}": noise, f"V{i}": noise}
        step = with_parents([f"X{i - 1}", f"U{i}"], lambda x, u: 0.8 * x + 0.1 * np.sin(x) + u)
        parts |= {f"X{i}": step, f"Y{i}": with_parents([f"X{i}", f"V{i}"], lambda x, v: x + v / 2)}
        state = step(state, random.normal())
        seen[f"Y{i}"] = state + random.normal() / 2
        belief = moves @ belief * norm.pdf(seen[f"Y{i}"], grid, 0.5)
        belief /= belief.sum()
    return SCM(**parts), seen, belief @ grid


def filtered(steps):
    model, seen, truth = series(steps)
    return model.see(**seen), f"X{steps}", truth


CASES = {
    "Two t(5) terms sum to 40": partial(far_sum, t(5), 40),
    "Two t(3) terms sum to 5,000": partial(far_sum, t(3), 5000),
    "Two lognormal terms sum to 300": partial(far_sum, lognorm(1), 300),
    "A cube plus Cauchy noise is a million": far_curve,
    "A coin of 1e-7 may be the cause": partial(rare_cause, bernoulli(1e-7), lambda W: W, 6.2),
    "The same, as `U < p`": partial(rare_cause, uniform(), lambda W: W < 1e-7, 6.2),
    "The same, hidden by rounding": partial(
        rare_cause, uniform(), lambda W: np.floor(W + 1e-7), 6.2
    ),
    "A mean owed to 2 units in 10^8": rare_loss,
    "A Pareto(1.5) mean, with no variance": partial(heavy_mean, pareto(1.5)),
    "A lognormal(3) mean": partial(heavy_mean, lognorm(3)),
    "20 noisy observations of a series": partial(filtered, 20),
}


def main(repeats=150):
    print("| Question | Truth | Covered | Refused | Median standard error | CPU ms |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, case in CASES.items():
        query, quantity, truth = case()
        answers, start = [], time.process_time()
        for seed in range(1, repeats + 1):
            try:
                answers.append(query.E(quantity, samples=SAMPLES, seed=seed))
            except ValueError:
                continue
        each = 1000 * (time.process_time() - start) / repeats
        errors = np.array([answer.standard_error for answer in answers])
        covered = np.mean(abs(np.array(answers) - truth) <= 1.96 * errors)
        cells = f"{truth:.4g}", f"{covered:.1%}", repeats - len(answers), f"{np.median(errors):.2g}"
        print("|", " | ".join(map(str, (name, *cells, f"{each:.0f}"))), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
