"""Finding a cheap contraction tree."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from pgmstudio.engine.kernel.tree import Tree
from pgmstudio.graph.elimination import min_fill_order
from pgmstudio.model.errors import TooLarge

Scopes = Sequence[Sequence[int]]

HOPELESS = 2**47
"""A table of so many entries takes a petabyte. Giving up there keeps a refusal quick."""


def quick_tree(scopes: Scopes, sizes: Sequence[int], keep: Sequence[int]) -> Tree:
    """By variable elimination, least weighted fill-in first."""
    tree = Tree(scopes, sizes, keep)
    holders: dict[int, set[int]] = defaultdict(set)
    for leaf, scope in enumerate(scopes):
        for variable in scope:
            holders[variable].add(leaf)
    loose = set(range(len(scopes)))
    for variable in min_fill_order(scopes, dict(enumerate(sizes)), keep):
        if bucket := sorted(holders.pop(variable) & loose):
            joined = _join_all(tree, bucket)
            if tree.size(tree.legs[joined]) > HOPELESS:
                raise TooLarge("An exact answer would need more than a petabyte of memory.")
            for other in tree.legs[joined]:
                holders[other].add(joined)
            loose.difference_update(bucket)
            loose.add(joined)
    _join_all(tree, sorted(loose))
    return tree


def _join_all(tree: Tree, nodes: list[int]) -> int:
    """Small factors first; equal ones pair off, so that a hub's children make a shallow tree."""
    while len(nodes) > 6:
        nodes = sorted(nodes, key=lambda node: (tree.size(tree.legs[node]), sorted(tree.legs[node])))
        half = len(nodes) // 4 * 2
        nodes[:half] = [tree.join(*nodes[at : at + 2]) for at in range(0, half, 2)]
    while len(nodes) > 2:
        pair = min(combinations(nodes, 2), key=lambda pair: tree.size(tree.legs[pair[0]] | tree.legs[pair[1]]))
        nodes = [*(node for node in nodes if node not in pair), tree.join(*pair)]
    return tree.join(*nodes) if len(nodes) == 2 else nodes[0]
