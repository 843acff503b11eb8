"""Draws the plots of the docs as SVG."""

import math
from html import escape

from aligners import Figures

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 420, 70, 30, 40, 50
COLOURS = ("#1b7f3b", "#1f63b5", "#c2571a", "#7a4aa8")


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(words)}</text>'


def page(across: str, up: str) -> list[str]:
    return [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
        text((LEFT + WIDTH) / 2, HEIGHT - 10, across),
        text(-HEIGHT / 2, 18, up, more='transform="rotate(-90)"'),
    ]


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

    parts = page("reads per second", "% placed right")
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


def calibration(series: dict[str, list[tuple[float, float, bool]]]) -> str:
    """Points are the claimed and the observed Phred, and whether any read was wrong."""
    top = 70

    def x_of(phred: float) -> float:
        return LEFT + phred / top * (WIDTH - LEFT - RIGHT)

    def y_of(phred: float) -> float:
        return HEIGHT - BOTTOM - phred / top * (HEIGHT - TOP - BOTTOM)

    parts = page("MAPQ", "observed: -10 log10 of the share that is wrong")
    for phred in range(0, top + 1, 10):
        grid = (
            f"M{x_of(phred):.0f} {TOP}V{HEIGHT - BOTTOM}M{LEFT} {y_of(phred):.0f}H{WIDTH - RIGHT}"
        )
        parts += [
            f'<path d="{grid}" stroke="#ddd"/>',
            text(x_of(phred), HEIGHT - BOTTOM + 18, str(phred)),
            text(LEFT - 8, y_of(phred) + 4, str(phred), "end"),
        ]
    parts += [
        f'<path d="M{LEFT} {y_of(0):.0f}L{x_of(top):.0f} {TOP}" stroke="#888"/>',
        text(x_of(68), y_of(8), "Below the line, a MAPQ claims too much.", "end"),
        text(x_of(68), y_of(4), "A ring is a band with no wrong read.", "end"),
    ]
    for i, (name, points) in enumerate(series.items()):
        parts += [f'<g fill="{COLOURS[i]}">', text(LEFT + 160 * i, 22, f"● {name}", "start")]
        for claimed, observed, has_wrong in points:
            ring = "" if has_wrong else f' fill="none" stroke="{COLOURS[i]}"'
            y = y_of(observed if has_wrong else top - i)
            parts.append(f'<circle cx="{x_of(claimed):.0f}" cy="{y:.0f}" r="4"{ring}/>')
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])
