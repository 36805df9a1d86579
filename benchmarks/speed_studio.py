"""The studio's delays as a user meets them: a real server, a real Chromium and a large library.

The library is short excerpts of the sets of sounds, each at its own speed, so no two are alike.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import time
import wave
from pathlib import Path

import numpy as np
from common import SOUND_SETS, heading, parser, row, scratch
from playwright.sync_api import expect, sync_playwright

from handful.media.audio import read_audio

RATE, EXCERPT = 16_000, 4000

# Milliseconds from an action until the frame after the one in which an element has changed.
TIMED = """async ([selector, act]) => {
  const text = () => document.querySelector(selector)?.textContent, before = text();
  const started = performance.now();
  ACT;
  while (text() === before) await new Promise((resolve) => setTimeout(resolve, 1));
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""
FRAMES = """async () => {
  const gaps = [];
  for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < 120; frame++) {
    ACT;
    gaps.push(-last + (last = await new Promise(requestAnimationFrame)));
  }
  return gaps;
}"""
PRESS = "document.body.dispatchEvent(new KeyboardEvent('keydown', { key: act, bubbles: true }))"
DROP = """document.querySelector('.class').dispatchEvent(
  new DragEvent('drop', { dataTransfer: act, cancelable: true }))"""
TRANSFER = """([name, bytes]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([new Uint8Array(bytes)], name));
  return transfer;
}"""
SCROLL = "document.querySelector('#results').scrollTop += 400"
ZOOM = """document.querySelector('#atlas canvas').dispatchEvent(new WheelEvent('wheel',
  { deltaY: frame % 20 < 10 ? -20 : 20, clientX: 450, clientY: 450 }))"""


def write_library(sounds, folder, count):
    files = [file for name in SOUND_SETS for file in sorted((sounds / name).glob("*/*"))]
    starts = [read_audio(file, RATE)[: 2 * EXCERPT] for file in files]
    for number, speed in enumerate(np.random.default_rng(0).uniform(0.8, 1.25, count)):
        source, samples = files[number % len(files)], starts[number % len(files)]
        excerpt = np.interp(np.arange(EXCERPT) * speed, np.arange(len(samples)), samples, right=0)
        (place := folder / source.parent.name).mkdir(parents=True, exist_ok=True)
        with wave.open(str(place / f"{number}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((30_000 * excerpt / (np.abs(excerpt).max() + 1e-9)).astype("<i2"))


@contextlib.contextmanager
def studio(work):
    line = [sys.executable, "-m", "handful", "studio", "--no-browser", "--folder", work / "studio"]
    shutil.rmtree(work / "studio", ignore_errors=True)
    environment = os.environ | {"HANDFUL_CACHE": str(work / "cache")}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.goto(server.stdout.readline().strip())
                yield page
        finally:
            server.terminate()


def report(what, milliseconds):
    row(what, *(f"{value:,.0f}" for value in np.percentile(milliseconds, [50, 95])))


def timed(page, selector, action, argument):
    page.wait_for_timeout(400)
    return page.evaluate(TIMED.replace("ACT", action), [selector, argument])


def teach(page, folder, shot, work):
    """Times adding an example, after teaching `shot` of each class."""
    examples, spare = work / "examples", []
    shutil.rmtree(examples, ignore_errors=True)
    for source in sorted(path for path in folder.iterdir() if path.is_dir()):
        files = sorted(source.iterdir())
        (examples / source.name).mkdir(parents=True)
        for file in files[:-2][:shot]:
            shutil.copy(file, examples / source.name)
        spare += files[-2:]
    page.get_by_role("link", name="Handful").click()
    page.locator(".start").first.click()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Add class folders").click()
    chooser.value.set_files(examples)
    expect(page.locator("#accuracy")).to_contain_text("%")
    expect(page.locator(".example .picture:empty")).to_have_count(0)
    drops = (page.evaluate_handle(TRANSFER, [f.name, list(f.read_bytes())]) for f in spare[:12])
    times = [timed(page, ".figures", DROP, transfer) for transfer in drops]
    report(f"re-teach, {len(list(examples.glob('*/*')))} examples of {folder.name}", times)


def sort(page, library, count):
    def waited(what, condition):
        condition()
        row(what, f"{1000 * (time.perf_counter() - started):,.0f}", "")

    page.locator("nav").get_by_text("Sort").click()
    page.get_by_text("Choose a folder").click()
    page.get_by_label("Folder", exact=True).fill(str(library))
    started = time.perf_counter()
    page.get_by_text("Open this folder").click()
    waited("first results", page.locator(".result").first.wait_for)
    report("frame, scrolling while files are read", page.evaluate(FRAMES.replace("ACT", SCROLL)))
    progress = expect(page.locator("#progress"))
    waited(f"all {count:,} files", lambda: progress.to_have_text(f"{count:,} files"))
    report("frame, scrolling", page.evaluate(FRAMES.replace("ACT", SCROLL)))
    answers = [timed(page, "#answered", PRESS, "Enter") for _ in range(20)]
    report("answer: re-teach, all labels and the next question", answers)
    chip = "document.querySelectorAll('.chips button')[act].click()"
    report("filter by class", [timed(page, "#results", chip, n) for n in (0, 1, 2, 3, 3)])
    similar = []
    for _ in range(5):
        page.keyboard.press("ArrowDown")
        page.keyboard.press("ArrowDown")
        similar.append(timed(page, ".chips", PRESS, "s"))
    report("find similar", similar)
    page.locator(".chips .like").click()
    started = time.perf_counter()
    page.keyboard.press("m")
    waited("lay out the map", page.locator("#atlas[data-points]").wait_for)
    report("frame, zooming the map", page.evaluate(FRAMES.replace("ACT", ZOOM)))


def main():
    options = parser(__doc__)
    options.add_argument("--files", type=int, default=50_000)
    options.add_argument("--keep", type=Path, help="a folder for the library and its cache")
    arguments = options.parse_args()
    sounds = arguments.data / "sounds"
    expect.set_options(timeout=1_800_000)
    with scratch() as folder:
        work = arguments.keep or Path(folder)
        if not (library := work / f"library-{arguments.files}").exists():
            write_library(sounds, library, arguments.files)
        with studio(work) as page:
            heading("milliseconds", "median", "95th percentile")
            for name, shot in (("instruments", 20), ("everyday", 5), ("drums", 5)):
                teach(page, sounds / name, shot, work)
            sort(page, library, arguments.files)


if __name__ == "__main__":
    main()
