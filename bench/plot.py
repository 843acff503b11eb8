"""Draws speed against accuracy as SVG."""

import math
from html import escape

from aligners import Figures

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 420, 70, 30, 40, 50
COLOURS = ("#1b7f3b", "#1f63b5", "#c2571a", "#7a4aa8")


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def speed_against_accuracy(points: list[tuple[str, Figures]]) -> str:
    """Each point has a label, and each aligner's points are joined."""
    powers = [math.log10(f.rate) for _, f in points]
    tenths = [10 * f.right for _, f in points]
    slowest, fastest = math.floor(min(powers)), math.ceil(max(powers))
    lowest, highest = math.floor(min(tenths)), math.floor(max(tenths)) + 1

    def x_of(power: float) -> float:
        return LEFT + (power - slowest) / (fastest - slowest) * (WIDTH - LEFT - RIGHT)

    def y_of(tenth: float) -> float:
        return TOP + (highest - tenth) / (highest - lowest) * (HEIGHT - TOP - BOTTOM)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
        text((LEFT + WIDTH) / 2, HEIGHT - 10, "reads per second"),
        text(-HEIGHT / 2, 18, "% placed right", more='transform="rotate(-90)"'),
    ]
    for power in range(slowest, fastest + 1):
        parts += [
            f'<path d="M{x_of(power):.0f} {TOP}V{HEIGHT - BOTTOM}" stroke="#ddd"/>',
            text(
                x_of(power),
                HEIGHT - BOTTOM + 18,
                f"{10**power:,}",
                "end" if power == fastest else "middle",
            ),
        ]
    for tenth in range(lowest, highest + 1, 1 + (highest - lowest) // 10):
        parts += [
            f'<path d="M{LEFT} {y_of(tenth):.0f}H{WIDTH - RIGHT}" stroke="#ddd"/>',
            text(LEFT - 8, y_of(tenth) + 4, f"{tenth / 10:.1f}", "end"),
        ]
    for i, aligner in enumerate(dict.fromkeys(f.aligner for _, f in points)):
        own = [
            (x_of(math.log10(f.rate)), y_of(10 * f.right), label)
            for label, f in points
            if f.aligner == aligner
        ]
        line = " ".join(f"{x:.0f},{y:.0f}" for x, y, _ in own)
        parts += [
            f'<g fill="{COLOURS[i]}">',
            text(LEFT + 160 * i, 22, f"● {aligner}", "start"),
            f'<polyline points="{line}" fill="none" stroke="{COLOURS[i]}"/>',
        ]
        for x, y, label in own:
            parts += [
                f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4"/>',
                text(x + 7, y + 4, label, "start", 'font-size="10"'),
            ]
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])
