"""The cost of the public operation against that of the private one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rsalab_reports import digits
from rsalab_reports.charts.axes import Plane, log_axis, time_text
from rsalab_reports.charts.drawing import MUTED, Canvas
from rsalab_reports.charts.labels import label_column, legend, verdict_styles


class Costs(NamedTuple):
    variant: str
    safety: str
    public: float  # seconds
    private: float


def frontier(points: Sequence[Costs]) -> list[Costs]:
    """Those that no other beats at both operations, cheapest public operation first."""
    best: list[Costs] = []
    for point in sorted(points, key=lambda point: (point.public, point.private)):
        if not best or point.private < best[-1].private:
            best.append(point)
    return best


def frontier_chart(points: Sequence[Costs], public: str, private: str) -> Canvas:
    across, up = [point.public for point in points], [point.private for point in points]
    plane = Plane(
        # A factor of two at least, or a cost that all variants share would be drawn as a spread.
        log_axis(min(across) / 1.4, max(across) * 1.4, f"time to {public}", 4, time_text),
        log_axis(min(up), max(up), f"time to {private}", text=time_text),
        [point.variant for point in points],
    )
    canvas, styles = plane.canvas, verdict_styles(point.safety for point in points)
    legend(canvas, styles)
    plane.begin(max(220, 19 * len(points)))
    label_column(plane, [(plane.at(it.public, it.private), it.variant) for it in points])
    for (x, y), end in pairwise(plane.at(it.public, it.private) for it in frontier(points)):
        canvas.line([(x, y), (end[0], y), end], MUTED, stroke_width=1.6, stroke_dasharray="4 3")
    for point in points:
        tip = (
            f"{point.variant} ({point.safety}): {public} {digits.duration(point.public, 2)}, "
            f"{private} {digits.duration(point.private, 2)}"
        )
        canvas.mark(plane.at(point.public, point.private), *styles[point.safety], tip)
    return canvas
