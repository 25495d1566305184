"""A scikit-learn ensemble with all its trees in a few arrays, for skops to store.

skops would describe each tree at length, which takes longer than fitting it.
"""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.tree._tree import Tree

# Their trees all have the same inputs and outputs.
PACKABLE = (GradientBoostingClassifier, RandomForestClassifier, ExtraTreesClassifier)


@dataclass
class PackedTrees:
    """``shape`` is that of the ensemble's array of trees, or None for a list.

    ``own`` has each tree's value of any attribute in which they differ. ``joined`` has their
    states: a number for each tree, or their arrays end to end, with the ``ends`` of each.
    """

    ensemble: BaseEstimator
    first: BaseEstimator
    shape: tuple[int, ...] | None
    own: dict[str, list[object]]
    joined: dict[str, np.ndarray]
    ends: dict[str, np.ndarray]

    @classmethod
    def of(cls, ensemble: BaseEstimator) -> PackedTrees:
        trees, bare = ensemble.estimators_, copy(ensemble)
        shape, trees = (trees.shape, trees.ravel()) if hasattr(trees, "shape") else (None, trees)
        del bare.estimators_
        own = {
            name: [vars(tree)[name] for tree in trees]
            for name, usual in vars(trees[0]).items()
            if name != "tree_" and not all(_is_same(vars(tree)[name], usual) for tree in trees)
        }
        states, joined, ends = [tree.tree_.__getstate__() for tree in trees], {}, {}
        for name, usual in states[0].items():
            parts = [state[name] for state in states]
            if isinstance(usual, np.ndarray):
                joined[name] = np.concatenate(parts, dtype=usual.dtype)
                ends[name] = np.cumsum([len(part) for part in parts])
            else:
                joined[name] = np.array(parts)
        return cls(bare, trees[0], shape, own, joined, ends)

    def unpacked(self) -> BaseEstimator:
        states = {
            name: np.split(array, self.ends[name][:-1]) if name in self.ends else array.tolist()
            for name, array in self.joined.items()
        }
        trees = [copy(self.first) for _ in states["node_count"]]
        for k, tree in enumerate(trees):
            vars(tree).update({name: values[k] for name, values in self.own.items()})
            # Only an empty tree may be given a state: one that has nodes makes no room for more.
            tree.tree_ = Tree(*tree.tree_.__reduce__()[1])
            tree.tree_.__setstate__({name: values[k] for name, values in states.items()})
        self.ensemble.estimators_ = trees
        if self.shape is not None:
            self.ensemble.estimators_ = np.fromiter(trees, object).reshape(self.shape)
        return self.ensemble


def _is_same(one: object, other: object) -> bool:
    return one is other or np.array_equal(np.asarray(one), np.asarray(other))
