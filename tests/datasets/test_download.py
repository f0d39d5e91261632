import gzip
import os
import re
import shutil
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Barrier, Thread

import huggingface_hub
import numpy as np
import pytest

from gnnviz import datasets
from gnnviz.datasets import vectors
from gnnviz.datasets.downloaded import download, planetoid
from gnnviz.errors import GnnvizError
from gnnviz.graphs import disk_cache

FILES = {"first.txt": b"1 2\n" * 100, "deep/second.bin": np.random.default_rng(0).bytes(300_000)}
FIRST, SECOND = FILES
SOURCES = [
    download.Source("toy", name, len(content), sha256(content).hexdigest(), "")
    for name, content in FILES.items()
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.split("/", 2)[2]
        self.server.asked.append(name)
        if self.server.busy:
            status, wait = self.server.busy.pop(0)
            self.send_response(status)
            if wait:
                self.send_header("Retry-After", wait)
            self.end_headers()
            return
        fault, body = self.server.faults.get(name), self.server.files[name]
        time.sleep(0.5 if fault == "stalled" else self.server.delay)
        if fault in ("hung up", "stalled"):
            return
        self.send_response(404 if fault == "not found" else 200)
        if fault == "broken":
            self.send_header("Content-Length", str(len(body)))
        if fault == "compressed":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        half = body[: len(body) // 2]
        changed = {
            "broken": half,
            "truncated": half,
            "corrupt": body[::-1],
            "too long": body + b"more",
            "empty": b"",
            "compressed": gzip.compress(body),
        }
        self.wfile.write(changed.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def host(monkeypatch, tmp_path, redirect):
    monkeypatch.delenv("GNNVIZ_DATA", raising=False)
    monkeypatch.setenv("GNNVIZ_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.asked, server.delay = dict(FILES), {}, [], 0
        server.busy = []
        server.address = f"http://127.0.0.1:{server.server_port}"
        server.manifest = download.manifest()
        redirect(server.address, SOURCES)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("GNNVIZ_DATA", str(tmp_path / "given"))
    return tmp_path / "given"


@pytest.fixture
def waits(monkeypatch):
    """The pauses that were asked for. None is taken."""
    asked = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and asked.append(seconds))
    return asked


@pytest.fixture
def certificate(host, redirect, tmp_path, unavailable):
    """Make the host speak HTTPS, with a certificate that it signed itself."""
    if not shutil.which("openssl"):
        unavailable("The openssl program is not installed.")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    more = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem"
    subprocess.run(["openssl", *request.split(), *more.split()], cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "own.pem", tmp_path / "key.pem")

    def accept():
        connection, address = host.socket.accept()
        return context.wrap_socket(connection, server_side=True), address

    host.get_request, host.address = accept, host.address.replace("http", "https")
    redirect(host.address, SOURCES)
    return tmp_path / "own.pem"


def files_in(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def at_once(work, count=6):
    start = Barrier(count)
    with ThreadPoolExecutor(count) as threads:
        return [threads.submit(lambda: (start.wait(), work())[1]) for _ in range(count)]


def test_files_are_downloaded_once(host):
    assert download.fetch("toy") == FILES
    assert download.fetch("toy", lambda *_: pytest.fail("Nothing is left to download.")) == FILES
    assert host.asked == [FIRST, SECOND]


def test_only_the_wanted_files_are_downloaded(host):
    assert download.fetch("toy", only=[FIRST]) == {FIRST: FILES[FIRST]}
    assert host.asked == [FIRST]


@pytest.mark.parametrize("fault", [None, "compressed"])
def test_progress_counts_the_bytes_of_the_whole_set(host, fault):
    host.faults = dict.fromkeys(FILES, fault)
    reports = []
    download.fetch("toy", lambda *report: reports.append(report))
    received, expected = zip(*reports, strict=True)
    assert set(expected) == {300_400}
    assert (received[0], received[-1]) == (0, 300_400)
    assert list(received) == sorted(received)
    assert any(400 < count < 300_400 for count in received)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("broken", "broke off"),
        ("hung up", "broke off"),
        ("stalled", "broke off"),
        ("truncated", "checksum"),
        ("corrupt", "checksum"),
        ("too long", "checksum"),
        ("empty", "checksum"),
        ("not found", "404"),
    ],
)
def test_a_failed_transfer_leaves_nothing_and_can_be_tried_again(
    host, monkeypatch, tmp_path, fault, cause
):
    download.fetch("toy", only=[FIRST])
    host.faults[SECOND] = fault
    with monkeypatch.context() as patch, pytest.raises(GnnvizError, match=cause) as refusal:
        patch.setattr(download, "TIMEOUT_SECONDS", 0.1 if fault == "stalled" else 15)
        download.fetch("toy")
    assert SECOND in str(refusal.value)
    assert FIRST not in str(refusal.value)
    assert files_in(tmp_path) == {FIRST}
    host.faults.clear()
    assert download.fetch("toy") == FILES
    assert host.asked.count(FIRST) == 1


@pytest.mark.parametrize("with_data_folder", [False, True])
def test_following_the_offline_message_works(request, redirect, closed_address, with_data_folder):
    given = request.getfixturevalue("data_folder") if with_data_folder else None
    redirect(closed_address, SOURCES)
    with pytest.raises(GnnvizError, match="no connection") as refusal:
        download.fetch("toy")
    heading, *lines = str(refusal.value).splitlines()
    folder = Path(re.search("files in (.*):$", heading)[1])
    assert given is None or folder == given / "toy"
    for name, _, url in map(str.split, lines):
        assert url == f"{closed_address}/toy/{name}"
        put(folder / name, FILES[name])
    assert download.fetch("toy") == FILES


def test_the_data_folder_is_read_and_never_written(host, data_folder):
    put(data_folder / "toy" / FIRST, FILES[FIRST])
    assert download.fetch("toy") == FILES
    assert host.asked == [SECOND]
    assert files_in(data_folder) == {FIRST}


@pytest.mark.parametrize("content", [b"", FILES[FIRST] + b"\n", FILES[FIRST][::-1]])
def test_an_altered_file_in_the_data_folder_is_named(data_folder, content):
    put(data_folder / "toy" / FIRST, content)
    with pytest.raises(GnnvizError, match=rf"{re.escape(str(data_folder))}.*{FIRST}.*checksum"):
        download.fetch("toy")


def test_an_altered_file_in_the_cache_is_replaced(host, tmp_path):
    download.fetch("toy")
    next(tmp_path.rglob(FIRST)).write_bytes(b"altered")
    assert download.fetch("toy") == FILES
    assert host.asked == [FIRST, SECOND, FIRST]


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").write_text("A file, where a folder should be.")
    with pytest.raises(GnnvizError, match=r"cannot be written.*GNNVIZ_CACHE"):
        download.fetch("toy")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no umask.")
@pytest.mark.parametrize("umask", [0o022, 0o002, 0o077])
def test_all_that_the_cache_holds_follows_the_umask(tmp_path, monkeypatch, umask):
    monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 0)
    usual = os.umask(umask)
    try:
        download.fetch("toy")
        disk_cache.remembered("ones", lambda: (np.ones(2),))
    finally:
        os.umask(usual)
    assert files_in(tmp_path) == {FIRST, "second.bin", "ones.npz"}
    for path in tmp_path.rglob("*"):
        assert path.stat().st_mode & 0o777 == (0o777 if path.is_dir() else 0o666) & ~umask, path


def test_a_busy_server_is_asked_again_when_it_says_but_within_a_bound(host, waits):
    host.busy = [(429, "7"), (503, None), (429, "86400")]
    assert download.fetch("toy") == FILES
    assert waits == [7, 2, 30]


def test_a_server_that_stays_busy_is_given_up(host, waits):
    host.busy = [(429, None)] * 99
    with pytest.raises(GnnvizError, match=r"429\. Try again"):
        download.fetch("toy")
    assert host.asked == [FIRST] * 5


def test_following_the_message_about_a_certificate_works(certificate, monkeypatch):
    advice = r"certificate could not be verified.*REQUESTS_CA_BUNDLE"
    with pytest.raises(GnnvizError, match=advice):
        download.fetch("toy")
    for slip in ("missing.pem", "key.pem"):
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate.with_name(slip)))
        with pytest.raises(GnnvizError, match=advice):
            download.fetch("toy")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert download.fetch("toy") == FILES


def test_a_certificate_error_is_named_for_word_vectors_too(host, certificate, waits, monkeypatch):
    local = {"endpoint": host.address, "cache_dir": certificate.parent, "token": False}
    ask = partial(huggingface_hub.hf_hub_download, **local)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", ask)
    with pytest.raises(GnnvizError, match=r"certificate could not be verified.*SSL_CERT_FILE"):
        vectors.vectors_for("minilm", ("word",))


def test_a_download_can_be_stopped_from_its_progress(tmp_path):
    def stop(received, _):
        if received > 1000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download.fetch("toy", stop)
    assert files_in(tmp_path) == {FIRST}
    assert download.fetch("toy") == FILES


def test_visitors_at_once_share_one_download(host):
    host.delay = 0.05
    assert all(asker.result() == FILES for asker in at_once(lambda: download.fetch("toy")))
    assert host.asked == [FIRST, SECOND]


def test_visitors_at_once_share_one_wait_for_a_dead_network(host):
    host.faults[FIRST] = "stalled"
    for asker in at_once(lambda: download.fetch("toy")):
        assert "no connection" in str(asker.exception())
    assert host.asked == [FIRST]


def test_a_pickle_with_the_wrong_checksum_is_never_read(host, redirect, monkeypatch):
    redirect(host.address, host.manifest)
    host.files = {source.name: bytes(source.size) for source in host.manifest}
    monkeypatch.setattr(planetoid, "unpickle", lambda _: pytest.fail("It was read."))
    with pytest.raises(GnnvizError, match="checksum"):
        datasets.find("cora").load(None)


def test_the_manifest_pins_every_file_of_every_downloaded_set(host):
    downloaded = {name for name, dataset in datasets.DATASETS.items() if dataset.downloaded}
    # Sets that differ in size share a folder, as clique-15-7 does with clique.
    folders = {re.sub(r"-(\d+-\d+|binary)$", "", name) for name in downloaded}
    assert folders <= {source.dataset for source in host.manifest}
    assert len({(source.dataset, source.name) for source in host.manifest}) == len(host.manifest)
    for source in host.manifest:
        assert re.fullmatch("[0-9a-f]{64}", source.sha256)
        assert re.match("https://.*/[0-9a-f]{40}/", source.url)
