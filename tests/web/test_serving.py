"""The server on any system, through a stop, and at a dead end."""

import mimetypes
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import statwright as sw
from statwright.web import responses, server
from tests.web.crawl import NAVIGATING


def test_types_do_not_follow_the_systems_table(table, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert table.gm.get("/static/app.js").headers["content-type"].startswith("text/javascript")
    assert table.gm.get("/static/base.css").headers["content-type"].startswith("text/css")


def test_stopping_during_long_work_neither_waits_nor_prints(table, monkeypatch, capfd, caplog):
    begun, released = threading.Event(), threading.Event()

    def slow_export(*_, **__):
        begun.set()
        released.wait(30)
        raise sw.FileError("The PDF could not be made.")

    monkeypatch.setattr(table.server.site.campaign, "export_bytes", slow_export)
    monkeypatch.setattr(server, "_GRACE_SECONDS", 0.1)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(table.gm.post, "/api/export", json={"all": True})
        begun.wait(30)
        table.serving.close()
        assert not reply.done()
        released.set()
    assert (reply.result().status_code, capfd.readouterr().err, caplog.text) == (422, "", "")


def test_an_abandoned_backup_leaves_no_copy(table, monkeypatch, tmp_path):
    folder, files, make = tmp_path / "temporary", [], responses.TemporaryFile
    folder.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setattr(responses, "TemporaryFile", lambda: files.append(make()) or files[-1])
    monkeypatch.setattr(responses, "_PIECE_BYTES", 16)
    table.campaign.add_samples()
    port = int(table.address.rpartition(":")[2])
    with socket.create_connection((server.LOOPBACK, port)) as connection:
        connection.sendall(b"GET /api/backup HTTP/1.1\r\nhost: localhost\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 200"
        assert not list(folder.iterdir())
    table.serving.close()
    assert [file.closed for file in files] == [True]


def test_a_dead_link_gets_a_page(shared):
    stranger = shared.client()
    page = stranger.get("/join/gone", headers=NAVIGATING)
    assert page.status_code == 401
    assert 'name="viewport"' in page.text
    assert stranger.get("/static/base.css").status_code == 200


def test_a_download_that_fails_gets_a_page(table):
    page = table.gm.get("/api/backup", headers=NAVIGATING)
    assert page.is_error
    assert 'name="viewport"' in page.text
