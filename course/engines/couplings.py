"""A categorical variable's copies in all worlds, which the finite engine takes as one table."""

from collections import defaultdict

from course.engines.worlds import Network, Node
from course.equations.categorical import Categorical
from course.equations.vectorised import Vectorised


def mechanism(node: Node) -> Categorical | None:
    function = node.function.function if isinstance(node.function, Vectorised) else None
    return function if isinstance(function, Categorical) else None


def causes(node: Node) -> tuple[Node, ...]:
    """The parents of a categorical variable, without its noise."""
    found = mechanism(node)
    return node.parents[: found.causes] if found else node.parents


def copies(network: Network) -> dict[Node, list[Node]]:
    """For each categorical node whose noise nothing else touches, its copies in all worlds."""
    groups: dict[object, list[Node]] = defaultdict(list)
    for node in network.nodes:
        if mechanism(node):
            groups[node.function].append(node)
    if not groups:
        return {}
    touched = {*network.targets, *(node for node, _ in network.evidence)}
    touched.update(parent for node in network.nodes for parent in causes(node))
    found: dict[Node, list[Node]] = {}
    for group in groups.values():
        noise = [x for node in group for x in node.parents[len(causes(node)) :]]
        equation = mechanism(group[0])
        assert equation
        if all(
            x.noise and x.noise.is_standard(equation.family) and x not in touched for x in noise
        ):
            found |= dict.fromkeys(group, group)
    return found
