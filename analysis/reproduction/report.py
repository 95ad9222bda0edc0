"""Writing a reproduction to a folder, and its tables and figures into the manual."""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib import rc_context
from PIL import Image

from foragesim import InputError
from foragesim.plots.style import Plot
from foragesim.results.storage import new_folder, write_csv

DOCS = Path(__file__).parents[2] / "docs"
VERDICTS = {True: "holds", False: "fails", None: "cannot be tested"}


class Claim(NamedTuple):
    """What a paper says, what we find, and whether that passes: None if nothing can tell."""

    claim: str
    value: str
    holds: bool | None


class Exhibit(NamedTuple):
    """A figure with the data behind it, or a table alone."""

    name: str
    data: pd.DataFrame
    figure: Plot | None = None


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    rows = [
        (c.claim, c.value, VERDICTS[c.holds if c.holds is None else bool(c.holds)]) for c in claims
    ]
    return pd.DataFrame(rows, columns=["claim", "our value", "verdict"])


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    lines = (
        " | ".join("**fails**" if cell == "fails" else str(cell) for cell in row) for row in rows
    )
    return "".join(f"| {line} |\n" for line in lines)


def write(
    exhibits: Iterable[Exhibit], out: Path, overwrite: bool = False
) -> dict[str, pd.DataFrame]:
    """Write each exhibit as CSV, PNG and PDF, and return the data by name."""
    tables = {}
    with new_folder(out, "reproduction", {}, overwrite) as folder:
        for name, data, figure in exhibits:
            print(name, file=sys.stderr)
            tables[name] = data
            write_csv(data, folder / f"{name}.csv")
            if figure:
                figure.savefig(folder / f"{name}.png", dpi=250)
                with rc_context({"pdf.fonttype": 42}):  # journals ask for TrueType
                    figure.savefig(folder / f"{name}.pdf")
    return tables


def update_manual(out: Path, tables: dict[str, pd.DataFrame]) -> None:
    """Refresh the tables that the manual's page marks, and the figures that it shows."""
    page = DOCS / "reproductions.md"
    text = page.read_text("utf-8")
    for name, table in tables.items():
        if found := re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", text, re.DOTALL):
            text = text[: found.start(1)] + markdown(table) + text[found.end(1) :]
        if f"figures/{name}.png" in text:
            image = Image.open(out / f"{name}.png").convert("RGB")
            image.thumbnail((1300, 1300), Image.Resampling.LANCZOS)
            small = image.quantize(256, Image.Quantize.MAXCOVERAGE)
            small.save(DOCS / "figures" / f"{name}.png", optimize=True)
    page.write_text(text, "utf-8")


def main(paper: str, about: str, exhibits: Callable[[], Iterator[Exhibit]]) -> None:
    """The command line of a reproduction."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("out", nargs="?", type=Path, default=Path("runs", paper))
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier result")
    parser.add_argument("--manual", action="store_true", help="update docs/reproductions.md")
    given = parser.parse_args()
    try:
        tables = write(exhibits(), given.out, given.overwrite)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")
    if given.manual:
        update_manual(given.out, tables)
    print(markdown(tables[f"{paper}-claims"]))
    print(f"Wrote {given.out}.")
