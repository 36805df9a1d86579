import http.client
import os
import socket
import stat
from urllib.parse import urlsplit

import httpx
import pytest

from handful import HandfulError
from handful.studio import guard
from handful.studio.server import Server


def test_nothing_but_the_pages_code_is_served_without_the_token(client):
    project = client.start("sound")
    with httpx.Client(base_url=client.origin, trust_env=False) as stranger:
        for path in ("/", "/?token=wrong", "/?token=é", "/api/projects", f"/api{project}/teach"):
            assert stranger.get(path).status_code == 403
        assert stranger.post(f"/api{project}/delete").status_code == 403
        assert stranger.get("/static/main.js").status_code == 200
        assert stranger.get("/static/%2e%2e/guard.py").status_code == 404
        page = stranger.get(client.url)
    assert (page.status_code, "set-cookie" in page.headers) == (200, False)
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]


def test_another_origin_or_host_is_refused_even_with_the_token(client):
    port = urlsplit(client.origin).port
    for headers in (
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Host": f"elsewhere.example:{port}", "Origin": f"http://elsewhere.example:{port}"},
    ):
        assert client.post("/projects", json={"start": "sound"}, headers=headers).status_code == 403
    by_name = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert client.get("/projects", headers=by_name).json()["projects"] == []


def test_requests_are_bounded_before_they_are_read(client):
    project = client.start("sound")
    for path, length in (
        ("uploads/take", guard.MAX_UPLOAD_BYTES),
        ("name", guard.MAX_MESSAGE_BYTES),
    ):
        connection = http.client.HTTPConnection(urlsplit(client.origin).netloc)
        headers = {"X-Handful-Token": client.token, "Content-Length": str(length + 1)}
        connection.request("POST", f"/api{project}/{path}", headers=headers)
        assert connection.getresponse().status == 413
        connection.close()
    assert client.post(f"{project}/uploads/take", content=iter([b"endless"])).status_code == 411


def test_an_uploads_names_are_never_paths(client, examples, tmp_path):
    project, data = client.start("sound"), (examples / "kick/kick-1.wav").read_bytes()
    files = {str(tmp_path / "absolute.wav"): data, "../../climbing.wav": data}
    state = client.drop(f"{project}/uploads/files", files, label="../kick")
    assert (state["added"], state["classes"][-1]["name"]) == (1, "../kick")
    assert list(tmp_path.rglob("*.wav")) == []


def test_only_the_open_librarys_files_are_served(client, samples):
    project = client.start("sound")
    state = client.ask(f"{project}/library", path=str(samples))
    library = f"{project}/library/{state['edition']}"
    assert client.ask(f"{library}/previews", numbers=[0])[0]["url"].startswith("data:audio")
    for number in (-1, state["total"]):
        assert "no file number" in client.ask(f"{library}/previews", 400, numbers=[number])["error"]
    client.ask(f"{project}/library", path=str(samples))
    assert "another library" in client.ask(f"{library}/previews", 400, numbers=[0])["error"]
    assert "no such project" in client.ask("/projects/%2e%2e/delete", 400)["error"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_work_is_readable_by_its_owner_only(client, server):
    client.start("demo")
    projects = server.folder / "projects"
    stored = [projects, *projects.glob("[!.]*"), *projects.glob("*/[!.]*.*")]
    assert len(stored) >= 6
    assert [path for path in stored if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_folder_or_port_in_use_is_named(server, tmp_path):
    assert urlsplit(server.url).hostname == "127.0.0.1"
    with pytest.raises(HandfulError, match="another studio is using"):
        Server(server.folder)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(HandfulError, match=f"cannot listen on port {port}"):
            Server(tmp_path / "other", port)
