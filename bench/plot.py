"""Draws the results of bench_guards.py as an SVG."""

import math
import statistics

COLOURS = ("#8a8f98", "#d9a441", "#1f6fd0")
LEFT, DECADE, DECADES, ROW, TOP = 110, 110, 5, 26, 46
LEAST_US = 0.1


def text(x, y, content, anchor="start"):
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{content}</text>'


def warm_costs(results, engines):
    """A dot for each workload and engine, on a logarithmic axis."""
    width, bottom = LEFT + DECADE * DECADES + 40, TOP + ROW * len(results)
    parts = [f'<rect width="{width}" height="{bottom + 44}" fill="white"/>']
    for decade in range(DECADES + 1):
        x = LEFT + DECADE * decade
        parts.append(f'<path d="M{x} {TOP - 14}V{bottom - 8}" stroke="#ddd"/>')
        parts.append(text(x, bottom + 8, f"{LEAST_US * 10**decade:,g}", "middle"))
    caption = "Microseconds of guards in a call, with warm caches"
    parts.append(text(LEFT + DECADE * DECADES / 2, bottom + 30, caption, "middle"))
    for index, (engine, colour) in enumerate(zip(engines, COLOURS, strict=True)):
        x = LEFT + DECADE * index
        parts += [f'<circle cx="{x}" cy="14" r="5" fill="{colour}"/>', text(x + 10, 18, engine)]
        for row, runs in enumerate(results.values()):
            cost = statistics.median(run["warm"]["guard_us"][engine] for run in runs)
            x = LEFT + DECADE * math.log10(cost / LEAST_US)
            parts.append(f'<circle cx="{x:.0f}" cy="{TOP + ROW * row}" r="5" fill="{colour}"/>')
    parts += [text(LEFT - 20, TOP + ROW * row + 4, name, "end") for row, name in enumerate(results)]
    frame = f'viewBox="0 0 {width} {bottom + 44}" width="{width}" font-family="sans-serif"'
    body = "\n".join(parts)
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-size="13">\n{body}\n</svg>\n'
