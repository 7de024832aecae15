"""Where influence can flow, given evidence (the Bayes-ball algorithm)."""

from collections.abc import Collection, Iterable

from pgmstudio.graph.dag import Dag


def table_dependents(
    dag: Dag, sources: Iterable[str], observed: Collection[str], soft: Collection[str]
) -> dict[str, str]:
    """Each node whose posterior can depend on the distribution of a source, with one such source.

    A distribution acts like one more parent of its node. Soft evidence acts like an observed child.
    """
    from_parent: dict[str, str] = {}
    from_child: dict[str, str] = {}
    for source in sources:
        pending = [(source, from_parent)]
        for node, arrived in pending:
            if node in arrived:
                continue
            arrived[node] = source
            blocked = node in observed
            if not blocked:
                pending += [(child, from_parent) for child in dag.children[node]]
            if (blocked or node in soft) if arrived is from_parent else not blocked:
                pending += [(parent, from_child) for parent in dag.parents[node]]
    return {node: source for node, source in (from_child | from_parent).items() if node not in observed}
