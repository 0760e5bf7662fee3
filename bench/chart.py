"""Draws the benchmark's speed ratios as a bar chart.

Usage: chart.py RESULTS.json CHART.svg
"""

import json
import math
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

WIDTH = 720
LEFT = 130
RIGHT = 50
TOP = 76
ROW = 24
# A longer bar is cut short, so that one slow path in llvmpipe does not flatten the others.
LONGEST = 12


@dataclass(frozen=True)
class Bar:
    name: str
    ratio: float
    color: str


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(words)}</text>'


def draw(bars: list[Bar], caption: str) -> str:
    reach = min(math.ceil(max(bar.ratio for bar in bars)), LONGEST)
    unit = (WIDTH - LEFT - RIGHT) / reach
    bottom = TOP + ROW * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(16, 26, "Weft's speed, as a multiple of llvmpipe's", 'font-size="16" font-weight="bold"'),
        text(16, 46, caption, 'fill="#666"'),
        text(LEFT + unit, TOP - 8, "llvmpipe", 'text-anchor="middle"'),
    ]
    for tick in range(reach + 1):
        x = LEFT + tick * unit
        parts.append(f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="#ddd"/>')
        parts.append(text(x, bottom + 16, str(tick), 'text-anchor="middle" fill="#666"'))
    for row, bar in enumerate(bars):
        y = TOP + ROW * row
        length = min(bar.ratio, reach) * unit
        parts.append(text(LEFT - 8, y + 16, bar.name, 'text-anchor="end"'))
        parts.append(f'<rect x="{LEFT}" y="{y + 4}" width="{length:.1f}" height="16" fill="{bar.color}"/>')
        if bar.ratio > reach:
            parts.append(
                f'<path d="M{LEFT + length - 16:.1f} {y + 22}l8 -20" stroke="white" stroke-width="4"/>'
            )
        parts.append(text(LEFT + length + 6, y + 16, f"{bar.ratio:.1f}"))
    parts.append(f'<path d="M{LEFT + unit:.1f} {TOP - 4}V{bottom}" stroke="#222"/>')
    return "\n".join([*parts, "</svg>\n"])


def chart_of(results_json: str) -> str:
    results = json.loads(results_json)
    if "geometric_mean_ratio" not in results:
        raise ValueError("The results hold no ratios. Measure the speed of both sides.")
    bars = [Bar(scene["name"], scene["ratio"], "#7fb0dc") for scene in results["scenes"]]
    bars.append(Bar("geometric mean", results["geometric_mean_ratio"], "#e8a04c"))
    mesa = results["peer"].rpartition(") ")[2]
    size = f"{results['width']}x{results['height']}"
    threads = results.get("thread_count", results["threads"])
    return draw(bars, f"Direct3D 11 against {mesa}; {size}; {threads} threads of {results['processor']}")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        Path(sys.argv[2]).write_text(chart_of(Path(sys.argv[1]).read_text()))
    except (OSError, ValueError) as error:
        sys.exit(f"chart.py: {error}")


if __name__ == "__main__":
    main()
