"""The pun paper's five curves and its table of examples."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from config.errors import YesandError

History = Sequence[Mapping[str, float | None]]

PICTURES = (".png", ".svg", ".pdf")
# Laid out so that the master's measures share a row and the peers' share the next.
CURVES = {
    "bleu_master": "BLEU against the master (higher is closer)",
    "pinc_master": "PINC against the master (lower is closer)",
    "liked": "Puns that the master likes",
    "bleu_peers": "BLEU against the peers (higher is closer)",
    "pinc_peers": "PINC against the peers (lower is closer)",
}
# Okabe and Ito's colours, with markers for print.
_PENS = {
    "authoritarian": ("#0072B2", "o"),
    "authoritative": ("#009E73", "s"),
    "permissive": ("#E69F00", "^"),
    "neglecting": ("#D55E00", "x"),
}


def draw_curves(histories: Mapping[str, History], caption: str, path: Path) -> Figure:
    """One line a style. A history has a row per iteration, holding `iteration` and the keys of CURVES."""
    if path.suffix.lower() not in PICTURES:
        raise YesandError(f"The chart's name must end in {', '.join(PICTURES)}; {path.name} does not.")
    figure = Figure(figsize=(13, 7), layout="constrained")
    *panels, key = figure.subplots(2, 3).flat
    for panel, (measure, heading) in zip(panels, CURVES.items(), strict=True):
        for style, history in histories.items():
            colour, marker = _PENS[style]
            iterations, values = ([row[name] for row in history] for name in ("iteration", measure))
            panel.plot(iterations, values, color=colour, marker=marker, markersize=4, label=style)
        panel.set(title=heading, xlabel="Iteration")
        panel.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
        if measure == "liked":
            panel.yaxis.set_major_formatter(PercentFormatter(1))
    key.axis("off")
    key.legend(*panels[0].get_legend_handles_labels(), loc="upper center", frameon=False, fontsize=13)
    key.text(0.5, 0.4, caption, ha="center", va="top", linespacing=1.6)
    figure.savefig(path, dpi=100)
    return figure


def examples(writers: Mapping[str, Mapping[str, str]], count: int, seed: int) -> list[dict[str, str]]:
    """Titles drawn at random, not picked, from those that every writer has a pun on."""
    shared = sorted(set.intersection(*map(set, writers.values())))
    return [
        {"title": title} | {writer: puns[title] for writer, puns in writers.items()}
        for title in Random(seed).sample(shared, min(count, len(shared)))
    ]


def markdown_table(rows: Sequence[Mapping[str, str]]) -> str:
    lines = [
        [name[0].upper() + name[1:] for name in rows[0]],
        ["---"] * len(rows[0]),
        *(row.values() for row in rows),
    ]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def standing_table(last_iterations: Mapping[str, Mapping[str, float | None]]) -> str:
    headings = {
        "bleu_master": "BLEU, master",
        "pinc_master": "PINC, master",
        "bleu_peers": "BLEU, peers",
        "pinc_peers": "PINC, peers",
        "liked": "Master likes",
    }
    return markdown_table(
        [
            {"style": style, "iteration": str(row["iteration"])}
            | {heading: "" if row[name] is None else f"{row[name]:.3f}" for name, heading in headings.items()}
            for style, row in last_iterations.items()
        ]
    )
