"""Chow-Liu and TAN: the best graph in which each node has at most one parent beside the class."""

import numpy as np

from pgmstudio.learning.structure.rules import Rules, ancestors
from pgmstudio.learning.structure.scores import Graph, Scores
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.progress import Progress


def best_forest(scores: Scores, rules: Rules, target: int | None, progress: Progress) -> Graph:
    """An arrow must raise the score. Constraints and mixed kinds make gains one-sided, hence no spanning tree."""
    graph, size = list(rules.fixed), len(rules.fixed)
    gains = np.full((size + 1, size + 1), -np.inf)  # [child, parent]; the last node stands for having no parent
    above = [ancestors(graph, node) for node in range(size)]
    for node, parents in enumerate(graph):
        if own := parents - {target}:
            gains[node, min(own)] = 0
            continue
        gains[node, size] = 0
        if len(parents) < rules.most_parents:
            candidates = rules.allowed[node] & np.array([node not in each for each in above])
            found = scores.additions(node, parents, candidates)
            gains[node, :size] = np.where(found > 0, found, -np.inf)
        progress((node + 1) / size)
    chosen = best_arborescence(gains).tolist()
    for node in sorted(range(size), key=lambda node: -gains[node, chosen[node]]):
        if chosen[node] < size and node not in ancestors(graph, chosen[node]):  # by way of a second fixed parent
            graph[node] |= {chosen[node]}
    return graph


def best_arborescence(gains: Floats) -> Indices:
    """Each node's parent in the heaviest tree out of the last node (Chu, Liu and Edmonds)."""
    gains, root = gains.copy(), len(gains) - 1
    group = np.arange(len(gains))  # a contracted cycle goes by one of its nodes
    heads = np.tile(group[:, None], len(gains))  # [group, parent]: the node at which the best such arrow enters
    contractions = []
    chosen: dict[int, tuple[int, int]] = {}
    pending = list(range(root))
    while pending:
        node = pending.pop()
        parent = int(gains[node].argmax())
        chosen[node] = (parent, int(heads[node, parent]))
        cycle = [node]
        while (step := int(group[chosen[cycle[-1]][0]])) != node and step in chosen:
            cycle.append(step)
        if step == node:
            arrows = {member: chosen.pop(member) for member in cycle}
            contractions.append((node, group.copy(), arrows))
            relative = np.array([gains[member] - gains[member, arrows[member][0]] for member in cycle])
            heads[node] = heads[np.array(cycle)[relative.argmax(axis=0)], np.arange(len(gains))]
            group[np.isin(group, cycle)] = node
            gains[node] = np.where(group == node, -np.inf, relative.max(axis=0))
            pending.append(node)
    for node, before, arrows in reversed(contractions):
        entering = chosen[node]
        chosen |= arrows | {int(before[entering[1]]): entering}
    return np.array([chosen[node][0] for node in range(root)], dtype=np.intp)
