"""Plots as standalone SVG, which also sit inline in a page."""

from collections.abc import Mapping
from html import escape

import numpy as np

from shotseek.common.arrays import Array

WIDTH = 480
"""The width of the whole picture. All lengths are in pixels."""
LEFT = 56
"""The margin left of the axes, which holds the precision labels."""
TOP = 16
"""The margin above the axes."""
PLOT_WIDTH = 404
"""The length of the recall axis."""
PLOT_HEIGHT = 300
"""The length of the precision axis."""
LEGEND_ROW = 20
"""The height of one entry of the legend."""
LABEL_LENGTH = 56
"""The number of characters that fit beside a legend's line."""
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
DASHES = ("none", "6 3", "2 3")
"""Each time the colours run out, the lines take the next of these patterns."""
PLOT_TITLE = "<title>Precision against recall</title>"
"""Every plot of precision holds this, so it also tells our own plots from other files."""


def precision_recall_svg(curves: Mapping[str, tuple[Array, Array]]) -> str:
    """One line for each name, from its (recall, precision) arrays. Each starts at recall 0, so one point shows too."""
    lines = {
        name: (np.r_[0, recall], np.r_[precision[0], precision]) if len(recall) else (recall, precision)
        for name, (recall, precision) in curves.items()
    }
    return lines_svg(lines, PLOT_TITLE, across="Recall", up="Precision")


def lines_svg(curves: Mapping[str, tuple[Array, Array]], title: str, across: str, up: str) -> str:
    """One line for each name, from its x and y from 0 to 1, with a legend below. The other arguments are markup."""
    right = LEFT + PLOT_WIDTH
    bottom = TOP + PLOT_HEIGHT
    legend = bottom + 62
    height = legend + LEGEND_ROW * len(curves)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}" '
        'role="img" font-family="system-ui, sans-serif" font-size="12" fill="#333">',
        f'{title}<rect width="100%" height="100%" rx="6" fill="#fff"/>',
    ]
    for tick in np.linspace(0, 1, 6):
        x = LEFT + tick * PLOT_WIDTH
        y = bottom - tick * PLOT_HEIGHT
        parts += [
            f'<path d="M{x:g} {TOP}V{bottom}M{LEFT} {y:g}H{right}" stroke="{"#e4e4e4" if tick else "#888"}"/>',
            f'<text x="{x:g}" y="{bottom + 18}" text-anchor="middle">{tick:.1f}</text>',
            f'<text x="{LEFT - 8}" y="{y + 4:g}" text-anchor="end">{tick:.1f}</text>',
        ]
    parts += [
        f'<text x="{(LEFT + right) / 2:g}" y="{bottom + 38}" text-anchor="middle">{across}</text>',
        f'<text transform="translate(18 {(TOP + bottom) / 2:g}) rotate(-90)" text-anchor="middle">{up}</text>',
    ]
    for number, (name, curve) in enumerate(curves.items()):
        colour = COLOURS[number % len(COLOURS)]
        dashes = DASHES[number // len(COLOURS) % len(DASHES)]
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        y = legend + number * LEGEND_ROW
        parts += [
            f'<polyline points="{_points(*curve)}" {pen} stroke-linejoin="round"/>',
            f'<path d="M{LEFT} {y - 4}h24" {pen}/><text x="{LEFT + 32}" y="{y}">{_label(name)}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def _points(across: Array, up: Array) -> str:
    """Points on the same pixel are drawn once."""
    xs = LEFT + PLOT_WIDTH * np.asarray(across)
    ys = TOP + PLOT_HEIGHT * (1 - np.asarray(up))
    return " ".join(dict.fromkeys(f"{x:.0f},{y:.0f}" for x, y in zip(xs, ys, strict=True)))


def _label(name: str) -> str:
    """A long name loses its middle. XML cannot hold control characters or undecodable bytes, even escaped."""
    if len(name) > LABEL_LENGTH:
        name = f"{name[: LABEL_LENGTH // 2]}…{name[1 - LABEL_LENGTH // 2 :]}"
    return escape("".join(character if character.isprintable() else "\ufffd" for character in name))
