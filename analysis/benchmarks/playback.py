"""The player's size, and how long it takes to open and to seek in headless Chromium."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import foragesim
from benchmarks.timing import Result, best_time

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
# Reading a pixel makes the browser finish drawing.
SECONDS_PER_SEEK = """() => {
  const canvases = [...document.querySelectorAll("canvas[role]")];
  const times = Array.from({ length: 101 }, (_, n) => {
    const start = performance.now();
    seek(Math.round(((n * 0.618) % 1) * player.steps));
    for (const canvas of canvases) canvas.getContext("2d").getImageData(0, 0, 1, 1);
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[50] / 1000;
}"""


def launch(playwright: Any) -> Any:
    return playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET.split())


def scenario(organism: str, events: int) -> dict[str, Any]:
    """One whose replicates have at least that many events."""
    if organism == "insect":
        return {"organism": "insect", "seed": 1, "encounters": events // 2}
    arm = {"rewards": events // 6, "layout": "random", "length": events // 2}
    return {"organism": "physarum", "seed": 1, "arena": {"left": arm, "right": arm}}


def in_browser(browser: Any, path: Path) -> tuple[float, float]:
    """The seconds that a page takes to open, and to seek."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})

    def load() -> None:
        page.goto(path.as_uri())
        page.wait_for_function("() => document.querySelector('canvas[role]')?.width > 300")

    seconds = best_time(load), page.evaluate(SECONDS_PER_SEEK)
    page.close()
    return seconds


def measure() -> Iterator[Result]:
    for name in ("physarum/8e-vs-16e", "insect/fig3", "insect/shared-meadow"):
        size = len(foragesim.play(name, seed=1).html.encode()) / 1e6
        yield Result(f"default page of {name}", f"{size:.2f} MB", "1 MB", size, 1, ceiling=True)
    if not CHROMIUM:
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, path = launch(playwright), Path(folder, "player.html")
        for organism in ("physarum", "insect"):
            seeks = []
            for events in (1000, 100_000):
                world = scenario(organism, events)
                foragesim.play(world, events=events, replicate=0, out=path, overwrite=True)
                opening, seeking = in_browser(browser, path)
                seeks.append(seeking)
            work = f"{organism} page of 100,000 events"
            yield Result(f"opening the {work}", f"{opening:.2f} s", "2 s", opening / 2, 1, True)
            few, many = (f"{seconds * 1000:.1f} ms" for seconds in seeks)
            ratio = seeks[1] / seeks[0]
            yield Result(f"a seek in the {work}", many, f"1,000 events: {few}", ratio, 1.5, True)
