"""The figure of docs/validation.md, from the studies' tables."""
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .lab import Table, parse_table

COLOURS = {"ours": "#0072B2", "paper": "#D55E00"}


def draw_lines(axes: Axes, table: Table, x: str, y: str, kind: str) -> None:
    for style, each in zip(["-o", "--s"], dict.fromkeys(table[kind])):
        for procedure, colour in COLOURS.items():
            chosen = (table[kind] == each) & (table["procedure"] == procedure)
            axes.plot(table[x][chosen], 100 * table[y][chosen], style, color=colour, markersize=4,
                      label=f"{procedure}, {each}")
    axes.legend(frameon=False)


def draw_level(axes: Axes, table: Table) -> None:
    plain = {name: column[(table["weights"] == "none") & (table["size"] > 0)]
             for name, column in table.items()}
    axes.axhspan(4, 6, color="#dddddd")
    draw_lines(axes, plain, "size", "L1", "matrix")
    axes.set(xscale="log", xlabel="Genes in the set", ylabel="Random sets with p_L1 < 0.05 (%)",
             title="ROMA: false positives")


def draw_tails(axes: Axes, table: Table) -> None:
    axes.axhspan(0.5, 2, color="#dddddd")
    for is_fit, colour, label in (True, "#999999", "L1, gap, shift"), (False, COLOURS["ours"],
                                                                       "concordance"):
        chosen = (table["effort"] == 1) & ((table["statistic"] != "concordance") == is_fit)
        axes.plot(table["p"][chosen], table["ratio"][chosen], ".", color=colour, markersize=3,
                  label=label)
    axes.legend(frameon=False)
    axes.set(xscale="log", yscale="log", xlabel="p by brute force",
             ylabel="Default p / brute force", title="ROMA: the far tail")


def draw(results: Path, path: Path) -> None:
    """Does nothing until all four studies that it shows have been run."""
    files = [results / f"{name}.tsv"
             for name in ["roma-level", "roma-tails", "roma-power", "mdgsa-power"]]
    if not all(file.exists() for file in files):
        return
    level, tails, roma, mdgsa = (parse_table(file.read_text()) for file in files)
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gsatools", "font.size": 9,
                                "axes.spines.top": False, "axes.spines.right": False})
    figure = Figure(figsize=(8.5, 6.4), layout="constrained")
    panels = figure.subplots(2, 2).flat
    draw_level(panels[0], level)
    draw_tails(panels[1], tails)
    found = "Planted sets with q < 0.05 (%)"
    draw_lines(panels[2], roma, "strength", "found", "matrix")
    panels[2].set(xlabel="Shared factor, in each gene's sds", ylabel=found, title="ROMA: power")
    draw_lines(panels[3], mdgsa, "strength", "found", "effect")
    panels[3].set(xlabel="Log odds per unit of the term", ylabel=found, title="MD-GSA: power")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
