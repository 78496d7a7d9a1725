"""How time per operation grows with the size of the key."""

import numpy as np
import pandas as pd

from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.combine import log_throughput, weighted_sums
from rsalab_analysis.statistics.rounds import grid_of, series_frame


def scaling_table(run: Run) -> pd.DataFrame:
    """The least-squares line `seconds_per_op = coefficient * bits ** exponent`, on log scales.

    The slope is taken in each round. Its 95% interval is for the best line through these sizes;
    `misfit`, the largest relative distance of a size from the line, says how well a line fits.
    """
    grid = grid_of(run)
    families: dict[object, list[int]] = {}
    for row, (target, cell) in enumerate(grid.series):
        families.setdefault((target, cell._replace(bits=0)), []).append(row)
    members = [rows for rows in families.values() if len(rows) > 1]
    sizes = np.array([len(rows) for rows in members], dtype=np.int64)
    width = int(sizes.max(initial=1))
    padded = [rows + rows[:1] * (width - len(rows)) for rows in members]
    rows = np.array(padded, dtype=np.int64).reshape(-1, width)
    real = np.arange(width) < sizes[:, None]

    bits = np.array([cell.bits for _, cell in grid.series], dtype=np.int64)[rows]
    mean_log_bits = (np.log(bits) * real).sum(axis=1) / sizes
    centred = (np.log(bits) - mean_log_bits[:, None]) * real
    weights = -centred / (centred**2).sum(axis=1, keepdims=True)
    slope = weighted_sums(grid, rows, weights)

    log_time = -log_throughput(grid).value[rows]
    mean_log_time = (log_time * real).sum(axis=1) / sizes
    off_line = (log_time - mean_log_time[:, None] - slope.value[:, None] * centred) * real
    table = series_frame(run, [grid.series[rows[0]] for rows in members]).drop(columns="bits")
    return table.assign(
        exponent=slope.value,
        ci_low=slope.value - slope.margin(),
        ci_high=slope.value + slope.margin(),
        coefficient=np.exp(mean_log_time - slope.value * mean_log_bits),
        misfit=np.expm1(np.abs(off_line).max(axis=1)),
        sizes=sizes,
        min_bits=bits.min(axis=1),
        max_bits=bits.max(axis=1),
        rounds=slope.rounds,
    )
