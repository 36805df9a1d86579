import json
import shutil
import threading
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from helpers import RATE, samples_of, write
from playwright.sync_api import expect, sync_playwright

from handful.studio.server import Server


class Client(httpx.Client):
    """Asks as the page does."""

    def __init__(self, url):
        self.url, parts = url, urlsplit(url)
        self.origin, self.token = f"http://{parts.netloc}", parts.query.removeprefix("token=")
        headers = {"X-Handful-Token": self.token, "Origin": self.origin}
        super().__init__(
            base_url=f"{self.origin}/api", headers=headers, trust_env=False, timeout=60
        )

    def ask(self, path, status=200, /, **body):
        response = self.post(path, json=body)
        assert response.status_code == status, response.text
        return response.json()

    def drop(self, path, files, status=200, **query):
        listing = json.dumps([[name, len(data)] for name, data in files.items()])
        body = b"".join([listing.encode(), b"\n", *files.values()])
        response = self.post(path, content=body, params=query)
        assert response.status_code == status, response.text
        return response.json()

    def start(self, kind):
        """The path of a new project."""
        return f"/projects/{self.ask('/projects', start=kind)['id']}"


@pytest.fixture
def connect():
    return Client


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "studio") as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        yield server
        server.stop()
        thread.join()


@pytest.fixture
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture(scope="module")
def browser(samples, tmp_path_factory):
    """Its microphone hears a kick twice a second."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    kick = np.pad(samples_of(samples / "kick-6.wav")[: RATE // 6], (RATE // 3, 0))
    heard = write(tmp_path_factory.mktemp("microphone") / "kicks.wav", np.tile(kick, 8))
    flags = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={heard}",
    ]
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


class Studio:
    """The page, with the few things that a user does on every screen."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def start(self, title, screen=None):
        self.page.locator("main button", has=self.page.get_by_text(title, exact=True)).or_(
            self.button(title)
        ).click()
        expect(self.page.locator("nav")).to_be_visible()
        if screen:
            self.go(screen)

    def go(self, screen):
        self.page.locator("nav").get_by_text(screen).click()
        expect(self.page.locator(f"main.{screen.lower()}")).to_be_visible()

    def choose(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            button.click()
        chooser.value.set_files(files)

    def download(self, name):
        with self.page.expect_download() as download:
            self.button(name).click()
        download.value.save_as(file := self._folder / download.value.suggested_filename)
        return file

    def until(self, script):
        for _ in range(400):
            if self.page.evaluate(script):
                return
            self.page.wait_for_timeout(50)
        pytest.fail(f"never true: {script}")

    def hears_something(self):
        self.until("import('/static/reports.js').then(({ player }) => player.currentTime > 0)")


@pytest.fixture
def studio(browser, server, tmp_path):
    page, problems = browser.new_page(viewport={"width": 1280, "height": 800}), []
    own = (server.url.partition("?")[0], "data:", "blob:")
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    page.on("request", lambda request: request.url.startswith(own) or problems.append(request))
    page.goto(server.url)
    yield Studio(page, tmp_path / "downloads")
    assert page.locator("img[src=x]").count() == 0
    page.close()
    assert problems == []
