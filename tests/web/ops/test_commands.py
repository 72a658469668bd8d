"""The operator's commands."""

import json
import re
import shutil
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from helpers import POSTGRES, Server, run, write_course


def begin(client):
    begun = client.post("/api/conversations", json={"course": "sequences"}).json()
    return f"/api/conversations/{begun['id']}", {"Authorization": f"Bearer {begun['token']}"}


@pytest.mark.skipif(bool(POSTGRES), reason="it is backed up by pg_dump")
def test_a_backup_made_while_serving_restores_whole(demo, tmp_path):
    client, stop = demo.client(), threading.Event()
    url, headers = begin(client)
    client.post(f"{url}/turns", json={"turn": 1, "text": "10"}, headers=headers)
    before = client.get(url, headers=headers).json()

    def keep_busy():
        for _ in range(3000):
            if not stop.is_set():
                begin(client)

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        done = run("backup", tmp_path / "copy.zip", "--data", demo.data)
        stop.set()
        busy.result()
    assert done.returncode == 0
    assert "is not empty" in run("restore", tmp_path / "copy.zip", "--data", demo.data).stderr
    assert run("restore", tmp_path / "copy.zip", "--data", tmp_path / "data").returncode == 0
    with Server(tmp_path / "data", "demo") as restored:
        client = restored.client()
        assert client.get(url, headers=headers).json() == before
        assert client.get(re.search(r"/media/[\w.]+", str(before))[0]).status_code == 200
        assert client.post(
            f"{url}/turns", json={"turn": 2, "text": "ok"}, headers=headers
        ).is_success
        assert "Simulating" not in restored.output.read_text("utf-8")  # the class came too
    with Server(tmp_path / "data", "serve") as for_real:  # guests were let in by the demo alone
        assert (
            for_real.client().post("/api/conversations", json={"course": "sequences"}).status_code
            == 403
        )
    (tmp_path / "cut.zip").write_bytes((tmp_path / "copy.zip").read_bytes()[:5000])
    assert (
        "not a whole backup"
        in run("restore", tmp_path / "cut.zip", "--data", tmp_path / "b").stderr
    )


def test_simulated_students_repeat_by_seed_and_are_imperfect():
    first, again = (
        json.loads(run("simulate", "sequences", "--students", 40, "--json").stdout) for _ in "ab"
    )
    assert first == again
    assert first["simulated"] is True
    assert 0 < first["finished"] < first["students"] == 40
    assert 0 < first["unaided"] < first["questions"]
    assert first["misconceptions"]["off-by-one"] > 0


def test_commands_that_work_on_a_servers_data(demo, tmp_path):
    done = run(
        "simulate",
        "sequences",
        "--students",
        2,
        "--teacher",
        "demo teacher",
        "--data",
        demo.data,
        "--json",
    )
    assert json.loads(done.stdout)["events"] > 50
    assert "The new password" in run("reset-password", "demo teacher", "--data", demo.data).stdout
    assert "no account called" in run("reset-password", "nobody", "--data", demo.data).stderr
    assert "no tutorloop data" in run("reset-password", "x", "--data", tmp_path / "none").stderr


def test_behind_a_proxy_it_uses_the_public_address_and_secure_cookies(tmp_path):
    with Server(tmp_path / "data", "serve", "--public-url", "https://tutor.test") as server:
        assert "https://tutor.test/setup/" in server.output.read_text("utf-8")
        assert server.client().get("/sign-in").headers["Location"] == "https://tutor.test/sign-in"
        proxied = {
            "Host": "tutor.test",
            "X-Forwarded-Proto": "https",
            "X-Forwarded-For": "10.0.0.7",
        }
        response = server.client().get("/sign-in", headers=proxied)
        assert "max-age" in response.headers["Strict-Transport-Security"]
        assert (response.status_code, "Secure" in response.headers["Set-Cookie"]) == (200, True)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_it_serves_https_with_a_certificate(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    assert (
        "can't be used"
        in run("serve", "--certificate", key, "--key", key, "--data", tmp_path / "d").stderr
    )
    server = Server(tmp_path / "data", "serve", "--certificate", certificate, "--key", key)
    server.url = server.url.replace("http", "https")
    server.verify = ssl.create_default_context(cafile=certificate)
    with server:
        assert httpx.get(server.url, verify=server.verify, trust_env=False).status_code == 200


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs gettext")
def test_the_pages_can_be_translated(tmp_path, monkeypatch):
    monkeypatch.setenv("TUTORLOOP_LOCALE", str(tmp_path / "locale"))
    assert run("messages", "fr").returncode == 0
    words = {"Sign in": "Connexion", "Your reply": "Ta réponse", "Send these": "Envoyer"}
    for path in (tmp_path / "locale").rglob("*.po"):
        text = path.read_text("utf-8")
        for english, french in words.items():
            text = text.replace(
                f'msgid "{english}"\nmsgstr ""', f'msgid "{english}"\nmsgstr "{french}"'
            )
        path.write_text(text, "utf-8")
    assert run("messages", "fr").returncode == 0
    course = write_course(tmp_path / "cours", "Bonjour.")
    (course / "language.toml").write_text('[language]\ncode = "fr-CA"')
    with (
        Server(tmp_path / "data", "serve", course, "--guests") as server,
        server.client() as client,
    ):
        pages = [
            client.get("/sign-in", headers={"Accept-Language": code}).text for code in ("fr", "de")
        ]
        assert ["Connexion" in page for page in pages] == [True, False]
        assert "Ta réponse" in client.get("/courses/cours").text
        assert "Envoyer" in client.get("/words.js?language=fr").text
