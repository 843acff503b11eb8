"""Draws speed against accuracy as SVG."""

import math
from html import escape

from aligners import Figures

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 420, 70, 30, 40, 50
COLOURS = ("#1b7f3b", "#1f63b5", "#c2571a", "#7a4aa8")


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def speed_against_accuracy(points: list[tuple[str, Figures]]) -> str:
    """Each aligner's points, fastest first, are joined, and the two at the ends labelled."""
    powers = [math.log10(f.rate) for _, f in points]
    shares = [f.right for _, f in points]
    slowest, fastest = math.floor(min(powers)), math.ceil(max(powers))
    lowest, highest = math.floor(min(shares)), math.floor(max(shares)) + 1

    def x_of(power: float) -> float:
        return LEFT + (power - slowest) / (fastest - slowest) * (WIDTH - LEFT - RIGHT)

    def y_of(share: float) -> float:
        return TOP + (highest - share) / (highest - lowest) * (HEIGHT - TOP - BOTTOM)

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
    for share in range(lowest, highest + 1, 1 + (highest - lowest) // 10):
        parts += [
            f'<path d="M{LEFT} {y_of(share):.0f}H{WIDTH - RIGHT}" stroke="#ddd"/>',
            text(LEFT - 8, y_of(share) + 4, f"{share}", "end"),
        ]
    for i, aligner in enumerate(dict.fromkeys(f.aligner for _, f in points)):
        own = [
            (x_of(math.log10(f.rate)), y_of(f.right), label)
            for label, f in points
            if f.aligner == aligner
        ]
        line = " ".join(f"{x:.0f},{y:.0f}" for x, y, _ in own)
        parts += [
            f'<g fill="{COLOURS[i]}">',
            text(LEFT + 160 * i, 22, f"● {aligner}", "start"),
            f'<polyline points="{line}" fill="none" stroke="{COLOURS[i]}"/>',
        ]
        parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4"/>' for x, y, _ in own]
        for (x, y, label), side, anchor in ((own[0], 8, "start"), (own[-1], -8, "end")):
            parts.append(text(x + side, y + 4, label, anchor, 'font-size="10"'))
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])
