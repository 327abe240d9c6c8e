"""Find a maximal set of names that passes a test, with O(k log n) tests for k failing names among n."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

NameTest = Callable[[frozenset[str], int], bool]
"""Takes the names to apply and the number of names that are undecided, and returns whether the test passes."""


def find_passing_names(names: Sequence[str], test: NameTest) -> frozenset[str]:
    """Return a subset of `names` that passes, and that fails when any one other name is added.

    The empty set must pass and `names` must fail. No set is tested twice.
    """
    search = _Search(names, test)
    search.reject_failing_names()
    search.retry_single_names()
    search.retry_groups()
    search.retry_single_names()
    return search.accepted_names


class _Search:
    def __init__(self, names: Sequence[str], test: NameTest) -> None:
        self._names = names
        self._test = test
        self._results: dict[frozenset[str], bool] = {frozenset(): True, frozenset(names): False}
        self.accepted_names: frozenset[str] = frozenset()
        """The largest set so far that has passed."""

    def reject_failing_names(self) -> None:
        """Accept the longest prefix that passes and reject the next name, until all remaining names pass."""
        pending_names = list(self._names)
        while pending_names and not self._try_adding(pending_names, len(pending_names)):
            failing_length = len(pending_names)
            while failing_length > 1:
                prefix_length = failing_length // 2
                if self._try_adding(pending_names[:prefix_length], len(pending_names)):
                    del pending_names[:prefix_length]
                    failing_length -= prefix_length
                else:
                    failing_length = prefix_length
            del pending_names[0]

    def retry_single_names(self) -> None:
        """Accept each rejected name that only needed a name that was accepted after it."""
        previous_names = None
        while previous_names != self.accepted_names:
            previous_names = self.accepted_names
            rejected_names = self._list_rejected_names()
            for index, name in enumerate(rejected_names):
                self._try_adding([name], len(rejected_names) - index)

    def retry_groups(self) -> None:
        """Accept the rejected names that pass only together.

        Testing every group would take exponential time, so each rejected name adds log2(n) tests to a budget.
        """
        rejected_names = self._list_rejected_names()
        budget = len(rejected_names) * (len(self._names) - 1).bit_length()
        tested_groups: set[tuple[str, ...]] = set()
        groups = _iter_groups(rejected_names)
        while len(tested_groups) < budget and (group := next(groups, None)):
            if group in tested_groups:
                continue
            tested_groups.add(group)
            if self._try_adding(group, len(rejected_names)):
                rejected_names = self._list_rejected_names()
                groups = _iter_groups(rejected_names)

    def _list_rejected_names(self) -> list[str]:
        return [name for name in self._names if name not in self.accepted_names]

    def _try_adding(self, names: Sequence[str], undecided_count: int) -> bool:
        """Accept `names` and return True if they pass together with the accepted names."""
        candidate_names = self.accepted_names.union(names)
        if candidate_names not in self._results:
            self._results[candidate_names] = self._test(candidate_names, undecided_count)
        if self._results[candidate_names]:
            self.accepted_names = candidate_names
        return self._results[candidate_names]


def _iter_groups(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield the proper subsets with several of `names`: all but one, the pairs, all but two, the triples, etc."""
    for size in range(2, len(names) // 2 + 2):
        if len(names) - size >= 1:
            yield from combinations(names, len(names) - size + 1)
            groups = combinations(names, size)
            # Names that depend on each other at run time usually share text, as `kind` and `visit_kind` do.
            yield from sorted(groups, key=_compute_dissimilarity) if size == 2 else groups


def _compute_dissimilarity(pair: tuple[str, ...]) -> float:
    return 1 - SequenceMatcher(None, pair[0], pair[1]).ratio()
