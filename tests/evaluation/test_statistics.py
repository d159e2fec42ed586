import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.statistics import (
    compute_alpha,
    compute_effective_sample_size,
    compute_wilson_interval,
    estimate_clustered_rate,
    estimate_mean,
    estimate_paired_difference,
)


def get_bounds(estimate):
    return estimate.low, estimate.high


@pytest.mark.parametrize(
    ("yes", "n", "interval"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_wilson_interval_matches_newcombe_1998(yes, n, interval):
    assert get_bounds(compute_wilson_interval(yes / n, n)) == pytest.approx(interval, abs=5e-5)
    one_vote_each = [(1, 0)] * yes + [(0, 1)] * (n - yes)
    assert get_bounds(estimate_clustered_rate(one_vote_each)) == pytest.approx(interval, abs=5e-5)


@pytest.mark.parametrize(
    ("observers", "alpha"),
    [
        (["0100000010", "1110010000"], 0.095),
        (["aabbdcccedda", "babbbccceddd"], 0.692),
        (["123321412...", "1233224125.3", ".3332342251.", "12332441251."], 0.743),
    ],
)
def test_alpha_matches_krippendorff_2011(observers, alpha):
    values = sorted(set("".join(observers)) - {"."})
    counts = [[unit.count(value) for value in values] for unit in zip(*observers, strict=True)]
    assert compute_alpha(counts) == pytest.approx(alpha, abs=5e-4)


@pytest.mark.parametrize("counts", [[], [(1, 0), (0, 1)], [(3, 0), (2, 0)], [(3, 0), (0, 1)]])
def test_alpha_is_undefined_without_pairs_or_variation(counts):
    assert compute_alpha(counts) is None


def test_mean_matches_student_1908():
    gain = estimate_mean([1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4], -24, 24)
    assert (gain.value, *get_bounds(gain)) == pytest.approx((1.58, 0.7001, 2.4599), abs=5e-5)


def test_paired_difference_matches_bentur_2009():
    pairs = [(True, True)] + [(True, False)] + [(False, True)] * 7 + [(False, False)] * 12
    difference = estimate_paired_difference(pairs)
    assert (difference.value, *get_bounds(difference)) == pytest.approx((-0.286, -0.493, -0.029), abs=5e-4)


def test_perfectly_correlated_cluster_counts_as_one_vote():
    assert compute_effective_sample_size([(30, 0)] * 4 + [(0, 30)] * 6) == 10


@pytest.mark.parametrize("cluster", [(0, 50), (50, 0)])
def test_three_unanimous_clusters_give_a_wide_interval(cluster):
    rate = estimate_clustered_rate([cluster] * 3)
    assert rate.high - rate.low == pytest.approx(0.5615, abs=1e-4)


@pytest.mark.parametrize("cluster_count", [2, 5, 20, 60])
@pytest.mark.parametrize("true_rate", [0.03, 0.2, 0.5])
def test_clustered_interval_coverage_is_near_nominal(cluster_count, true_rate):
    rng = random.Random(cluster_count)

    def sample_cluster():
        probability, vote_count = rng.betavariate(3 * true_rate, 3 * (1 - true_rate)), rng.randint(1, 20)
        yes = sum(rng.random() < probability for _ in range(vote_count))
        return yes, vote_count - yes

    rates = [estimate_clustered_rate([sample_cluster() for _ in range(cluster_count)]) for _ in range(500)]
    assert sum(rate.low <= true_rate <= rate.high for rate in rates) / len(rates) >= 0.92


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 500), st.integers(0, 500)), min_size=1).filter(lambda s: any(s[0])))
def test_clustered_interval_contains_the_rate_and_is_at_least_as_wide_as_wilson(clusters):
    rate = estimate_clustered_rate(clusters)
    independent = compute_wilson_interval(rate.value, sum(map(sum, clusters)))
    assert 0 <= rate.low <= rate.value <= rate.high <= 1
    assert rate.high - rate.low >= independent.high - independent.low - 1e-12
