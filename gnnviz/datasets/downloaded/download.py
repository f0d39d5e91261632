"""The files of the benchmark data sets: from GNNVIZ_DATA, else the cache, else the network."""

import csv
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Lock

from gnnviz import atomic
from gnnviz.datasets.task import Progress
from gnnviz.errors import GnnvizError
from gnnviz.graphs.disk_cache import cache_folder

TIMEOUT_SECONDS = 15

_turns: dict[str, Lock] = {}
_failures: dict[str, GnnvizError] = {}


@dataclass(frozen=True)
class Source:
    """One row of the manifest."""

    dataset: str
    name: str  # the file's path inside the data set's folder
    size: int
    sha256: str
    url: str

    def path(self, folder: Path) -> Path:
        return folder / self.dataset / self.name

    def read(self, folder: Path) -> bytes | None:
        """The file's content, if it is in this folder and its checksum holds."""
        try:
            with self.path(folder).open("rb") as file:
                content = file.read(self.size + 1)
        except OSError:
            return None
        return content if sha256(content).hexdigest() == self.sha256 else None


@cache
def manifest() -> tuple[Source, ...]:
    lines = Path(__file__).with_name("manifest.tsv").read_text(encoding="utf-8").splitlines()
    return tuple(
        Source(dataset, path.removeprefix(f"{dataset}/"), int(size), checksum, url)
        for dataset, path, size, checksum, url in csv.reader(lines[1:], delimiter="\t")
    )


def fetch(
    dataset: str,
    progress: Progress | None = None,
    only: Collection[str] | None = None,
    optional: Collection[str] = (),
) -> dict[str, bytes]:
    """The verified content of a data set's files, or of `only` these, by name.

    Those that are `optional` are left out if they cannot be downloaded.
    """
    sources = [
        source
        for source in manifest()
        if source.dataset == dataset and (only is None or source.name in only)
    ]
    earlier_failure = _failures.get(dataset)
    # A class that asks at once shares one download, or one wait for a dead network.
    with _turns.setdefault(dataset, Lock()):
        found = {source: _stored(source) for source in sources}
        missing = [source for source in sources if found[source] is None]
        needed = any(source.name not in optional for source in missing)
        if _failures.get(dataset) is earlier_failure:
            try:
                found |= _download(missing, progress)
            except GnnvizError as error:
                _failures[dataset] = GnnvizError(str(error))
                if needed:
                    raise
        elif needed:
            raise GnnvizError(str(_failures[dataset]))
    return {source.name: content for source, content in found.items() if content is not None}


def _data_folder() -> Path | None:
    named = os.environ.get("GNNVIZ_DATA")
    return Path(named).expanduser() if named else None


def _download_folder() -> Path:
    return cache_folder() / "data"


def _stored(source: Source) -> bytes | None:
    folder = _data_folder()
    # Unlike Path.exists, this does not raise for a folder that may not be entered.
    if folder is None or not os.path.exists(source.path(folder)):  # noqa: PTH110
        return source.read(_download_folder())
    content = source.read(folder)
    if content is None:
        raise GnnvizError(
            f"{source.path(folder)} is unreadable or fails its checksum. Replace it with "
            f"{source.url}, or remove it from the GNNVIZ_DATA folder."
        )
    return content


def _download(sources: list[Source], progress: Progress | None) -> dict[Source, bytes]:
    expected, received = sum(source.size for source in sources), 0

    def advance(size: int) -> None:
        nonlocal received
        received += size
        if progress is not None:
            progress(received, expected)

    contents = {}
    for index, source in enumerate(sources):
        advance(0)
        try:
            contents[source] = _retrieve(source, advance)
        except (OSError, ValueError) as error:
            raise GnnvizError(_advice(sources[index:], error)) from error
    return contents


def _retrieve(source: Source, advance: Callable[[int], None]) -> bytes:
    import requests  # slow to import, and seldom needed
    from requests.adapters import HTTPAdapter, Retry

    # Only a busy server is asked again, so that a machine with no network is told at once.
    retry = Retry(
        total=4,
        connect=0,
        read=0,
        other=0,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=1,
        retry_after_max=30,
        raise_on_status=False,
    )
    target = source.path(_download_folder())
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic.replacing(target) as file, requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        content = bytearray()
        with session.get(source.url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            for chunk in response.iter_content(1 << 16):
                content += chunk
                if len(content) > source.size:
                    raise ValueError("More bytes than the manifest lists.")
                advance(len(chunk))
        if sha256(content).hexdigest() != source.sha256:
            raise ValueError("Not the checksum that the manifest lists.")
        file.write(content)
    return bytes(content)


def _advice(missing: list[Source], error: Exception) -> str:
    dataset = missing[0].dataset
    folder = (_data_folder() or _download_folder()).absolute() / dataset
    listing = "".join(f"\n  {source.name} from {source.url}" for source in missing)
    return (
        f"The {dataset} data set could not be downloaded: {_cause(error)}. "
        f"Try again, or put these files in {folder}:{listing}"
    )


def _cause(error: Exception) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered with the error {response.status_code}"
    if not isinstance(error, OSError):
        return "a file arrived damaged and failed its checksum"
    if error.strerror:  # the system's errors have one, and those of requests do not
        return (
            f"{_download_folder()} cannot be written to ({error.strerror}); "
            "GNNVIZ_CACHE can name another folder"
        )
    if "certificate" in str(error).lower():
        return untrusted("REQUESTS_CA_BUNDLE")
    return "there is no connection, or it broke off"


def untrusted(variable: str) -> str:
    """What to say of a certificate error. Each HTTP library reads a variable of its own."""
    return (
        "the server's certificate could not be verified. Check this machine's clock. If your "
        f"network inspects HTTPS, set {variable} to the PEM file of its root certificate"
    )
