"""What a random sample says of the labels that it was drawn from."""

from bisect import bisect_left

CONFIDENCE = 0.95


def least_right(population: int, drawn: int, wrong: int) -> int:
    """The fewest right labels under which so few wrong ones are not too unlikely a draw.

    It is exact for drawing without replacement, so a sample of everything gives the truth.
    """
    from scipy.stats import hypergeom  # slow to import

    def is_plausible(right: int) -> bool:
        return bool(hypergeom.cdf(wrong, population, population - right, drawn) > 1 - CONFIDENCE)

    return bisect_left(range(population + 1), True, key=is_plausible)
