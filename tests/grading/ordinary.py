"""Assignments as other courses write them, with no `course.checks`, and answers to each task."""

from textwrap import dedent
from typing import NamedTuple

import nbformat
from nbformat.v4 import new_notebook

from grading.common.files import write_whole
from tests.grading.builders import KERNEL, cell


class Task(NamedTuple):
    solution: str
    wrong: str
    test: str
    right: str = ""  # written differently from the solution


class Ordinary(NamedTuple):
    set_up: str
    tasks: dict[str, Task]
    files: dict[str, str]

    def write(self, course, name):
        cells = [cell("set-up", dedent(self.set_up).strip())]
        for key, task in self.tasks.items():
            solution = f"### BEGIN SOLUTION\n{dedent(task.solution).strip()}\n### END SOLUTION"
            test = f"### BEGIN HIDDEN TESTS\n{dedent(task.test).strip()}\n### END HIDDEN TESTS"
            cells += [
                cell(f"{key}-task", f"## The task about {key}", markdown=True),
                cell(key, solution, solution=True),
                cell(f"{key}-test", test, points=2),
            ]
        notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        for key, text in (self.files | {f"{name}.ipynb": nbformat.writes(notebook)}).items():
            write_whole(course.source(name) / key, text.encode())

    def answers(self, kind):
        return {
            key: dedent(getattr(task, kind) or task.solution).strip()
            for key, task in self.tasks.items()
        }


SALES = "month,shop,units,price\n" + "".join(
    f"{1 + row % 12},{'ABCD'[row * 7 % 4]},{'' if row % 53 == 0 else row * 37 % 91},{2 + row % 5}\n"
    for row in range(600)
)
PLOTS = Ordinary(
    """
    %matplotlib inline
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    sales = pd.read_csv("sales.csv")
    sales.plot.scatter("price", "units")
    sales.head()
    """,
    {
        "clean": Task(
            "clean = sales.dropna().assign(revenue=lambda t: t.units * t.price)",
            "clean = sales.fillna(0).assign(revenue=lambda t: t.units * t.price)",
            "assert clean.shape == (588, 5) and clean.units.notna().all()",
            "clean = sales[sales.units.notna()].copy()\nclean['r'] = clean.eval('units*price')",
        ),
        "shops": Task(
            "def by_shop(table):\n    return table.groupby('shop').units.mean()",
            "def by_shop(table):\n    return table.groupby('shop').units.median()",
            "pd.testing.assert_series_equal(by_shop(sales), sales.groupby('shop').units.mean())",
        ),
        "pivot": Task(
            "wide = sales.pivot_table('units', 'month', 'price', 'sum')\nwide",
            "wide = sales.pivot_table('units', 'month', 'price')\nwide",
            "assert np.isclose(wide.to_numpy().sum(), sales.units.sum())",
        ),
        "line": Task(
            "ax = sales.groupby('month').units.sum().plot()\nax.set_ylabel('Units');",
            "ax = sales.groupby('month').units.mean().plot()\nax.set_ylabel('Units');",
            """
            assert ax.get_ylabel() and len(ax.lines) == 1
            assert np.isclose(ax.lines[0].get_ydata().sum(), sales.units.sum())
            """,
            """
            totals = sales.groupby('month').units.sum()
            _, ax = plt.subplots()
            ax.plot(totals.index, totals)
            ax.set(ylabel='units sold')
            plt.show()
            """,
        ),
        "histogram": Task(
            "def histogram(values):\n    plt.hist(values, bins=12)\n    plt.xlabel('Units')",
            "def histogram(values):\n    plt.hist(values)\n    plt.xlabel('Units')",
            """
            histogram(sales.units.dropna())
            assert len(plt.gca().patches) == 12 and plt.gca().get_xlabel()
            """,
        ),
        "colours": Task(
            "dots = plt.scatter([1, 2, 3], [2, 4, 8], c=[0, 1, 2])",
            "dots = plt.scatter([1, 2, 3], [2, 4, 8])",
            "assert len(dots.get_facecolors()) == 3",  # so only once it is drawn
        ),
        "bars": Task(
            "def bars(ax, means):\n    ax.bar(means.index, means)",
            "def bars(ax, means):\n    ax.barh(means.index, means)",
            """
            figure, axes = plt.subplots()
            bars(axes, pd.Series({'A': 1.0, 'B': 3.0}))
            assert [bar.get_height() for bar in axes.patches] == [1, 3]
            """,
        ),
    },
    {"sales.csv": SALES},
)
OBJECTS = Ordinary(
    """
    import collections, sqlite3, unittest
    from unittest import mock
    import numpy as np
    import sympy
    import counted
    import decorator

    x, steps = sympy.symbols("x"), 100
    shop = sqlite3.connect(":memory:")
    shop.executescript("CREATE TABLE item (price); INSERT INTO item VALUES (2), (5)")
    """,
    {
        "derivative": Task(
            "d = sympy.diff(x**3, x)",
            "d = x**2",
            "assert sympy.expand(d - 3 * x**2) == 0",
            "d = x * (3 * x)",
        ),
        "file": Task(
            "with open('out.txt', 'w') as file: file.write('42')",
            "with open('out.txt', 'w') as file: file.write('41')",
            "assert open('out.txt').read() == '42'",
        ),
        "copy": Task(
            "class Bag:\n    def __init__(self, xs): self.xs = list(xs)",
            "class Bag:\n    def __init__(self, xs): self.xs = xs",
            "xs = list(range(101))\nbag = Bag(xs)\nxs.append(0)\nassert len(bag.xs) == 101",
        ),
        "calls": Task(
            "def search():\n    return counted.probe(7) and 7",
            "def search():\n    return max(n for n in range(50) if counted.probe(n))",
            "counted.calls = 0\nassert search() == 7 and counted.calls <= 10",
        ),
        "grid": Task(
            "grid = np.linspace(0, 1, steps)",
            "grid = np.linspace(0, 1, steps + 1)",
            "assert len(grid) == steps",
            "steps = 200\ngrid = np.linspace(0, 1, steps)",
        ),
        "names": Task("v = 1", "w = 1", "names = dir()\nassert 'v' in names"),
        "shadow": Task(
            "doubled = decorator.twice(4)",
            "doubled = 4",
            "import decorator\nassert doubled == decorator.twice(4)",
        ),
        "raises": Task(
            "class Point:\n    size = 2",
            "class Point:\n    size = 3",
            "if Point().size != 2:\n    raise ValueError('size')",
        ),
        "mocks": Task(
            "def first_line(path):\n    with open(path) as file: return file.readline().strip()",
            "def first_line(path):\n    with open(path) as file: return file.read().strip()",
            """
            with mock.patch('__main__.open', mock.mock_open(read_data='a\\nb\\n')) as opened:
                assert first_line('any') == 'a'
            opened.assert_called_once()
            """,
        ),
        "database": Task(
            "def raise_prices(db): db.execute('UPDATE item SET price = price * 2')",
            "def raise_prices(db): db.execute('UPDATE item SET price = price + 2')",
            "raise_prices(shop)\nassert [*shop.execute('SELECT sum(price) FROM item')] == [(14,)]",
        ),
        "module": Task(
            "open('mine.py', 'w').write('def f(): return 1')",
            "open('mine.py', 'w').write('def f(): return 2')",
            "import importlib\nimportlib.invalidate_caches()\nimport mine\nassert mine.f() == 1",
            "%%writefile mine.py\ndef f():\n    return 1",
        ),
        "unittest": Task(
            "def half(n): return n / 2",
            "def half(n): return n // 2",
            """
            class Halves(unittest.TestCase):
                def runTest(self): self.assertAlmostEqual(half(3), 1.5)
            assert Halves().run().wasSuccessful()
            """,
        ),
        "partial": Task(
            "def sign(n): return (n > 0) - (n < 0)",
            "def sign(n): return 1 if n > 0 else -1",
            "sum(sign(n) == s for n, s in [(-2, -1), (0, 0), (3, 1), (9, 1)]) / 2",
        ),
        "statistic": Task(
            "shares = np.array([0.25, 0.75])",
            "shares = np.array([0.25, 0.25])",
            "assert shares.sum() == 1\nshares.mean()",  # NumPy's number prints as no number
        ),
        "history": Task(
            "total = sum(range(5))",
            "total = 0\nfor n in range(5): total += n",
            "assert total == 10 and 'for ' not in In[-2]",
        ),
        "own_file": Task(
            "squares = [n * n for n in range(3)]",
            "squares = [0, 1, 4]",
            """
            import json
            cells = json.load(open('objects.ipynb'))['cells']
            [own] = [c for c in cells if c['metadata']['nbgrader']['grade_id'] == 'own_file']
            assert squares and 'for ' in ''.join(own['source'])
            """,
        ),
        "recursion": Task(
            "def depth(n): return n and 1 + depth(n - 1)",
            "def depth(n): return 1 + depth(n - 1)",
            "assert depth(900) == 900",
        ),
        "magic": Task(
            "def one(): return 1",
            "def one(): return 0",
            "timing = %timeit -o -q -n 1 -r 3 assert one()\nassert len(timing.all_runs) == 3",
        ),
    },
    {
        "out.txt": "42",  # left by the author's run
        "counted.py": "calls = 0\ndef probe(n):\n  global calls\n  calls += 1\n  return n <= 7",
        "decorator.py": "def twice(n): return 2 * n",  # an installed package has this name
    },
)
ASSIGNMENTS = {"plots": PLOTS, "objects": OBJECTS}
