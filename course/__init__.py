"""Structural causal models and probabilities of causation.

An `SCM` is a known model, and answers with a number. A `Study` is data alone, and answers with
bounds. Both take their questions in terms of `variables`.

To learn how it works, read these six in order:

1. expressions      what `Y(X=0) > 2` is: a question written down, and not yet answered
2. scm              a model, and `do`
3. query            `see`, `imagine`, `E`, `P`, and PN, PS and PNS in terms of them
4. engines/worlds   the twin network
5. engines/finite   abduction and prediction by listing every unit (start at `_list_units`)
6. programme        bounds as a linear programme, from the facts in studies/facts

The rest can wait until you need it, and each folder's __init__ says what is in it: engines/ for
continuous noise, equations/ for turning a lambda into algebra, tables/ for many units at once,
study and studies/ for reading data, and plots/.
"""

from course import plots
from course.bounds.study import Study
from course.checks import Mistake, expect
from course.equations.inverses import invertible
from course.language.expressions import variables
from course.scm import SCM

__all__ = ["SCM", "Mistake", "Study", "expect", "invertible", "plots", "variables"]
