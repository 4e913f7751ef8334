import math

import numpy as np
import pytest
from scipy.stats import bernoulli, cauchy, dirichlet, norm, uniform

from course import SCM, invertible, variables, with_parents

X, Y, Wage = variables("X Y Wage")
NORMAL = norm()
RNG = np.random.default_rng(0)
COINS = SCM(U=bernoulli(0.5), X=lambda U: U, Y=lambda X: 1 - X, Sky=lambda U: ["sun", "rain"][U])
LINE = SCM(U=NORMAL, X=lambda U: U, Y=lambda X: 2 * X, wage=lambda Y: Y)


def curved(equation):
    return SCM(X=NORMAL, U=NORMAL, Y=equation).see(X=2, Y=3).imagine(X=1)


CASES = {
    "cycle: . -> . -> .": lambda: SCM(X=lambda Y: Y, Y=lambda X: X),
    "cycle: X -> X": lambda: SCM(X=lambda X: X),
    "Did you mean 'U_X'": lambda: SCM(U_X=NORMAL, X=lambda UX: UX),
    "Did you mean 'wage'": lambda: LINE.E(Wage),
    "no variable 'x'": lambda: LINE.E(Y(x=1)),
    "no variable 'y'": lambda: LINE.see(y=1),
    "no variable 'u'": lambda: LINE.do(u=1),
    "no variable 'Z'": lambda: LINE.imagine(Z=1),
    "Did you mean 'rain'": lambda: COINS.see(Sky="rian").E(X),
    "impossible.*Y = 1": lambda: COINS.see(X=1, Y=1).E(X),
    "impossible.*Y = 3": lambda: LINE.see(X=1, Y=3).E(X),
    "impossible.*X = 2": lambda: LINE.see(X=1).see(X=2).E(Y),
    "impossible.*X = 7": lambda: SCM(X=uniform()).see(X=7).E(X),
    "impossible": lambda: LINE.see(X > 1, Y < 0).E(X),
    "impossible, or too rare": lambda: (
        SCM(X=uniform(), U=uniform(), Y=lambda X, U: X + U).see(Y=3).E(Y)
    ),
    "PN is undefined": lambda: COINS.pn(X, Y),
    "PS is undefined": lambda: COINS.ps(X, Y),
    "treated=": lambda: LINE.pns(X, Y > 0),
    "Y is not an event": lambda: LINE.P(Y),
    "Sky.* is not an event": lambda: COINS.pns(X, "Sky"),
    "Sky is not a number": lambda: COINS.E("Sky"),
    "True is not an event": lambda: LINE.see(True),
    "not a variable": lambda: LINE.E(3),
    "bracket each comparison": lambda: LINE.P(0 < Y < 1),
    "NaN": lambda: LINE.see(X=math.nan),
    "missing or NaN": lambda: LINE.do(X=np.float32("nan")),
    "not a list": lambda: LINE.imagine(X=[1, 2]),
    "fails at X=-.*NaN": lambda: SCM(X=NORMAL, Y=lambda X: np.log(X)).P(Y > 0),
    "fails at X=0.*None": lambda: SCM(X=bernoulli(0.5), Y=lambda X: 1 if X else None).E(Y),
    "fails at X=1.*KeyError": lambda: SCM(X=bernoulli(0.5), Y=lambda X: {0: 1}[X]).E(Y),
    "random numbers": lambda: SCM(X=bernoulli(0.5), Y=lambda X: X + NORMAL.rvs()).E(Y),
    "Do not draw": lambda: SCM(X=NORMAL, Y=lambda X: X + NORMAL.rvs()).E(Y),
    "parameters of U": lambda: SCM(U=bernoulli(1.5)),
    "not valid for norm": lambda: SCM(U=norm(math.nan)),
    r"bernoulli\(p\)": lambda: SCM(U=bernoulli),
    "share a noise term": lambda: SCM(U=dirichlet([1, 1])),
    "lambda: 1": lambda: SCM(X=1),
    "function of its parents": lambda: SCM(X=NORMAL, Y=2 * X),
    "name each of its parents": lambda: SCM(X=lambda *parents: 0),
    "no finite mean": lambda: SCM(X=cauchy()).E(X),
    "Declare the inverse": lambda: curved(lambda X, U: X + U**3).E(Y),
    "inverse of Y is wrong": lambda: curved(invertible(lambda X, U: X * U, U=lambda X, Y: Y * X)).E(
        Y
    ),
    "Solve the equation for U again": lambda: curved(
        invertible(lambda X, U: np.exp(X + U), U=lambda X, Y: np.log(Y - X))
    ).E(Y),
    "there is no inverse": lambda: curved(
        invertible(lambda X, U: X + U**2, U=lambda X, Y: np.sqrt(Y - X))
    ).E(Y),
    "one of its arguments": lambda: curved(invertible(lambda X, U: X * U, V=lambda Y: Y)),
    "two things": lambda: LINE.see(X=1).do(X=0),
    "evidence first": lambda: LINE.imagine(X=0).see(Y=1),
    "samples must be": lambda: LINE.E(Y, samples=10**12),
    "n must be": lambda: LINE.sample(10**12),
    "A seed is": lambda: LINE.sample(5, seed="a"),
    "not a distribution": lambda: LINE.do(X=NORMAL),
    "different values": lambda: SCM(X=bernoulli(0.5), Y=lambda X: X + (RNG.random() < 0.01)).E(Y),
    "too rare to sample": lambda: (
        SCM(X=NORMAL, U=NORMAL, Y=lambda X, U: X * U).see(Y > 1e4, X < 1, X > 0).E(X, samples=1000)
    ),
    "parents first": lambda: with_parents(lambda x: x, ["X"]),
    "Y takes Z": lambda: SCM(X=NORMAL, Y=with_parents(["Z"], abs)),
    "short list of values": lambda: LINE.joint(X, Y),
}


@pytest.mark.parametrize("message", CASES)
def test_the_error_names_the_cause(message):
    with pytest.raises(ValueError, match=message):
        CASES[message]()
