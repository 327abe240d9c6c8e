"""The search for a passing set, against simulated test suites."""

import math

from hypothesis import given
from hypothesis import strategies as st

from codemods.history.bisection import find_passing_names


def run_search(names, passes):
    """Return the result, and the number of tests. The empty and the full set are known, and must not be tested."""
    tested_sets = []

    def record_test(subset, undecided_count):
        assert 0 < undecided_count <= len(names)
        tested_sets.append(subset)
        return passes(subset)

    result = find_passing_names(names, record_test)
    assert len({*tested_sets, frozenset(), frozenset(names)}) == len(tested_sets) + 2
    return result, len(tested_sets)


def generate_names(name_count):
    return [f"name_{index:03}" for index in range(name_count)]


def draw_names(data, names, min_size, max_size):
    return data.draw(st.lists(st.sampled_from(names), min_size=min_size, max_size=max_size, unique=True))


def has_whole_groups(subset, groups):
    return all(subset.issuperset(group) or subset.isdisjoint(group) for group in groups)


@given(st.integers(1, 300), st.data())
def test_exactly_the_failing_names_are_rejected_within_the_bound(name_count, data):
    names = generate_names(name_count)
    failing_names = draw_names(data, names, 1, 12)
    result, test_count = run_search(names, lambda subset: subset.isdisjoint(failing_names))
    assert result == set(names) - set(failing_names)
    depth = math.ceil(math.log2(name_count))
    assert test_count <= len(failing_names) * (2 * depth + 2)
    if len(failing_names) == 1:
        assert test_count <= depth + 1


@given(st.integers(12, 200), st.integers(2, 5), st.integers(1, 2), st.data())
def test_groups_are_kept_beside_one_failing_name(name_count, group_size, group_count, data):
    names = generate_names(name_count)
    special_count = group_size * group_count + 1
    failing_name, *coupled_names = draw_names(data, names, special_count, special_count)
    groups = [coupled_names[index::group_count] for index in range(group_count)]
    result, _ = run_search(names, lambda subset: failing_name not in subset and has_whole_groups(subset, groups))
    assert result == set(names) - {failing_name}


@given(st.integers(17, 200), st.data())
def test_pair_is_kept_among_several_failing_names(name_count, data):
    names = generate_names(name_count)
    first, second, *failing_names = draw_names(data, names, 3, 8)
    result, _ = run_search(
        names, lambda subset: subset.isdisjoint(failing_names) and has_whole_groups(subset, [(first, second)])
    )
    assert result == set(names) - set(failing_names)


def test_similar_names_are_paired_first():
    failing_names = generate_names(3) + [letter * 6 for letter in "abcdefghijklmopqrstu"]
    pair = ("widget", "visit_widget")
    names = sorted([*failing_names, *pair])
    result, _ = run_search(names, lambda subset: subset.isdisjoint(failing_names) and has_whole_groups(subset, [pair]))
    assert result == set(pair)


@given(st.integers(2, 40), st.data())
def test_result_is_maximal_with_dependencies_and_exclusions(name_count, data):
    names = generate_names(name_count)
    pairs = st.lists(st.tuples(st.sampled_from(names), st.sampled_from(names)), min_size=1, max_size=6)
    dependencies, exclusions = data.draw(pairs), data.draw(pairs)

    def passes(subset):
        has_dependencies = all(required in subset for name, required in dependencies if name in subset)
        return has_dependencies and not any(subset.issuperset(pair) for pair in exclusions)

    result, _ = run_search(names, passes)
    assert passes(result)
    assert [name for name in names if name not in result and passes(result | {name})] == []
