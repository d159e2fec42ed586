"""Estimates of rates, means, paired differences and agreement. Every interval is two-sided at 95%."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A point estimate and its confidence interval."""

    value: float
    low: float
    high: float


def compute_wilson_interval(rate: float, sample_size: float) -> Estimate:
    """Return `rate` with Wilson's score interval, whose width is nonzero even at 0 and 1."""
    n = sample_size
    center = (rate + Z**2 / (2 * n)) / (1 + Z**2 / n)
    margin = Z * math.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return Estimate(rate, 0.0 if rate == 0 else center - margin, 1.0 if rate == 1 else center + margin)


def compute_effective_sample_size(clusters: Sequence[tuple[int, int]]) -> float:
    """Return the number of independent votes equivalent to `clusters`, one (yes, no) pair per item.

    The vote count is divided by the design effect, then multiplied by (z/t)², with degrees of freedom from
    the clusters that contain the rarer answer. The lower bound is the size under perfect correlation within
    clusters. It is also the result when fewer than two clusters contain the rarer answer.
    """
    cluster_count, vote_count = len(clusters), sum(map(sum, clusters))
    rate = sum(yes for yes, _ in clusters) / vote_count
    lower_bound: float = vote_count**2 / sum((yes + no) ** 2 for yes, no in clusters)
    informative_count = min(sum(yes > 0 for yes, _ in clusters), sum(no > 0 for _, no in clusters))
    if informative_count < 2:
        return lower_bound
    squared_residuals = sum((yes - rate * (yes + no)) ** 2 for yes, no in clusters)
    clustered_variance = cluster_count / (cluster_count - 1) * squared_residuals / vote_count**2
    design_effect = max(1.0, clustered_variance / (rate * (1 - rate) / vote_count))
    return max(
        lower_bound, vote_count / design_effect * (Z / _compute_t_quantile(informative_count - 1)) ** 2
    )


def estimate_clustered_rate(clusters: Sequence[tuple[int, int]]) -> Estimate | None:
    """Return the proportion of yes votes in `clusters` of (yes, no) counts, or None if there are no votes."""
    clusters = [cluster for cluster in clusters if any(cluster)]
    if not clusters:
        return None
    rate = sum(yes for yes, _ in clusters) / sum(map(sum, clusters))
    return compute_wilson_interval(rate, compute_effective_sample_size(clusters))


def estimate_mean(values: Sequence[float], minimum: float, maximum: float) -> Estimate:
    """Return the mean with a t interval clipped to [`minimum`, `maximum`]. One value gives that range."""
    mean = fmean(values)
    if len(values) == 1:
        return Estimate(mean, minimum, maximum)
    margin = _compute_t_quantile(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return Estimate(mean, max(minimum, mean - margin), min(maximum, mean + margin))


def estimate_paired_difference(pairs: Sequence[tuple[bool, bool]]) -> Estimate:
    """Return the first rate in `pairs` minus the second, with Agresti and Min's interval.

    The interval adds 0.5 to each cell of the 2×2 table, so its width is nonzero even if all pairs agree.
    """
    first_only, second_only = pairs.count((True, False)), pairs.count((False, True))
    n, difference = len(pairs) + 2, first_only - second_only
    margin = Z * math.sqrt(first_only + second_only + 1 - difference**2 / n) / n
    return Estimate(
        difference / len(pairs), max(-1.0, difference / n - margin), min(1.0, difference / n + margin)
    )


def compute_alpha(value_counts: Sequence[Sequence[int]]) -> float | None:
    """Return Krippendorff's nominal alpha for `value_counts`, the count of each answer per item.

    Return None where alpha is undefined: no item has two answers, or all such answers are identical.
    """
    import krippendorff

    pairable = [counts for counts in value_counts if sum(counts) > 1]
    if sum(map(any, zip(*pairable, strict=True))) < 2:
        return None
    return float(krippendorff.alpha(value_counts=pairable, level_of_measurement="nominal"))


def _compute_t_quantile(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit  # Slow to import, and most exports never call this.

    return float(stdtrit(degrees_of_freedom, 0.975))
