"""Steps in a series of nightly figures, found as they would have been on each night."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rsalab_analysis.statistics.estimate import Floats, each_of, t_quantile

# Half of the 3% that must be found. Real machines wander by less without any cause worth a look.
SMALLEST_STEP = float(np.log(1.015))
# Noise has heavy tails, so a noisier trend needs a step of so many deviations, up to this size.
_STEP_DEVIATIONS, _SMALLEST_NOISY_STEP = 3.5, float(np.log(1.025))

# The newest nights that are set against the earlier ones. Three, so that one or two bad nights
# raise no alarm; the longer windows find in the end what noise hides from the short one.
WINDOWS = (3, 6, 12)
MIN_BASELINE = 4
_MIN_AFTER_STEP = 2  # the noise is known by then, and a quick repair should show as one

# For all trends on one night, so that chance raises an alarm about once in three years.
NIGHTLY_CONFIDENCE = 0.999

_NOISE_NIGHTS = 90  # the noise of a season ago says little of today's
_WILD = 5.0  # deviations; such a night is not counted as noise, or it would blind us for months
_PART_OF_STEP = 0.4  # so that two wild nights and a slightly slow one are no step
_OWN_ERRORS = 1.5  # so that a night which was disturbed, and knows it, is no evidence


class Step(NamedTuple):
    first: int  # the first night at the new level
    found: int  # the night on which there was evidence enough
    size: float  # of the log figure


def find_steps(values: Floats, errors: Floats, trends: int = 1) -> list[Step]:
    """`values` are log figures in order of time, `errors` their standard errors (NaN if unknown).

    `trends` is the number of series that are watched together.
    """
    confidence = each_of(trends * len(WINDOWS), NIGHTLY_CONFIDENCE)
    found: list[tuple[int, int]] = []
    start, residuals = 0, np.empty(0)
    for end in range(1, len(values) + 1):
        for window in WINDOWS:
            split = end - window
            if split - start < (_MIN_AFTER_STEP if found else MIN_BASELINE):
                break
            before, after = values[start:split], values[split:end]
            if _is_step(before, after, residuals, errors[:end], confidence):
                first = start + _locate(values[start:end], split - start)
                settled = values[start:first]
                residuals = np.append(residuals, _residuals(settled))[-_NOISE_NIGHTS:]
                found.append((first, end - 1))
                start = first
                break
    edges = [0, *(first for first, _ in found), len(values)]
    levels = [_median(values[a:b]) for a, b in pairwise(edges) if b > a]
    steps = [Step(*at, levels[i + 1] - levels[i]) for i, at in enumerate(found)]
    return [step for step in steps if abs(step.size) >= SMALLEST_STEP / 2]  # later nights refute


def spread_of(values: Floats) -> float:
    """A standard deviation that a wild night does not move; 0 for too few nights to tell."""
    if len(values) < MIN_BASELINE:
        return 0.0
    return _median(np.abs(_residuals(values))) / float(ndtri(0.75))


def _is_step(
    before: Floats, after: Floats, earlier: Floats, errors: Floats, confidence: float
) -> bool:
    shift = _median(after) - _median(before)
    if abs(shift) < SMALLEST_STEP:
        return False
    residuals = np.append(earlier, _residuals(before))[-_NOISE_NIGHTS:]
    own = errors[-_NOISE_NIGHTS:][np.isfinite(errors[-_NOISE_NIGHTS:])]
    # Nights cannot really agree better than each one agrees with itself.
    floor = _median(own) if len(own) else 0.0
    deviation = max(_median(np.abs(residuals)) / ndtri(0.75), floor)
    ordinary = residuals[np.abs(residuals) <= _WILD * deviation]
    noise = max(float(np.sqrt(np.mean(ordinary**2))), floor)
    level = _median(before) + np.clip(before - _median(before), -2 * noise, 2 * noise).mean()

    moved = np.sign(shift) * (after - level)
    # A night has moved if it is clear of the noise, and a good part of the way to the new level.
    # All of three nights must have, five of six, or ten of twelve.
    # Two thirds must also be clear of their own error.
    stayed = moved < max(noise, _PART_OF_STEP * abs(shift))
    unsure = stayed | (moved < _OWN_ERRORS * errors[-len(after) :])
    if stayed.sum() > len(after) // 6 or unsure.sum() > len(after) // 3:
        return False
    size = np.minimum(moved, _median(moved) + deviation).mean()
    # The floor rests on the rounds of every night, so it adds to what is known of the noise.
    freedom = len(residuals) - 1.0 + min(len(own), len(residuals))
    error = noise * np.sqrt(1 / len(before) + 1 / len(after))
    smallest = np.clip(_STEP_DEVIATIONS * noise, SMALLEST_STEP, _SMALLEST_NOISY_STEP)
    return bool(size >= max(smallest, t_quantile(np.array(freedom), confidence) * error))


def _locate(values: Floats, split: int) -> int:
    """The night from which the new level fits best."""
    old, new = _median(values[:split]), _median(values[split:])
    gain = np.abs(values - new) - np.abs(values - old)
    return int(np.argmax(np.cumsum(gain)[:-1])) + 1


def _residuals(values: Floats) -> Floats:
    if len(values) < 2:
        return np.empty(0)
    return np.asarray((values - _median(values)) * np.sqrt(len(values) / (len(values) - 1)))


def _median(values: Floats) -> float:
    """Several times quicker than numpy's on short arrays, and called for every night."""
    ordered = sorted(values.tolist())
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
