"""The folder of a site. Its manifest says which files gnnviz wrote, and no other is touched."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from gnnviz import atomic
from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

MANIFEST = "gnnviz-site.json"
VERSION = 1
_PLAIN_PATH = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*")


class Folder:
    def __init__(self, root: Path) -> None:
        self.root, self.written = root, 0
        self._files, self._results = _read(root / MANIFEST)
        self._used_files, self._used_results = set[str](), set[str]()

    @property
    def size(self) -> int:
        """In bytes, of what this build uses."""
        return sum((self.root / path).stat().st_size for path in self._used_files)

    def check_free(self, paths: Iterable[str]) -> None:
        """For use before long work."""
        for path in paths:
            if self._digest(path) not in (None, self._files.get(path)):
                raise self._taken(path)

    def write(self, path: str, content: bytes) -> None:
        digest, present = sha256(content).hexdigest(), self._digest(path)
        # A build that was killed may have written it, and not yet have listed it.
        if present != digest:
            if present not in (None, self._files.get(path)):
                raise self._taken(path)
            self._put(path, content)
            self.written += 1
        self._files[path] = digest
        self._used_files.add(path)

    def result(self, key: str) -> dict[str, Any] | None:
        """What an earlier build found, if its files are as that left them."""
        if not (kept := self._results.get(key)):
            return None
        unchecked = set(kept["files"]) - self._used_files
        if any(self._digest(path) != self._files.get(path, "") for path in unchecked):
            return None
        self._used_files |= unchecked
        self._used_results.add(key)
        return dict(kept["value"])

    def keep(self, key: str, value: dict[str, Any], files: dict[str, bytes]) -> None:
        for path, content in files.items():
            self.write(path, content)
        self._results[key] = {"value": value, "files": sorted(files)}
        self._used_results.add(key)

    def drop_the_unused(self) -> None:
        """One that somebody has edited since is theirs now, and stays."""
        self._results = {key: self._results[key] for key in self._used_results}
        for path in self._files.keys() - self._used_files:
            with suppress(GnnvizError, OSError):
                if self._digest(path) == self._files[path]:
                    (self.root / path).unlink()
                    for parent in Path(path).parents[:-1]:
                        (self.root / parent).rmdir()  # which fails unless it is empty
            del self._files[path]

    def save(self) -> None:
        manifest = {"gnnviz-site": VERSION, "files": self._files, "results": self._results}
        self._put(MANIFEST, json.dumps(manifest, sort_keys=True, indent=0).encode())

    def _put(self, path: str, content: bytes) -> None:
        file = self.root / path
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise GnnvizError(
                f"Cannot make the folder {quoted(file.parent, 200)}: {error.strerror}. "
                "Choose another place."
            ) from None
        atomic.write(file, content)

    def _digest(self, path: str) -> str | None:
        """None if nothing is there. A symbolic link would lead to what is not ours."""
        file = self.root / path
        if any((self.root / part).is_symlink() for part in (Path(path), *Path(path).parents[:-1])):
            raise self._taken(path)
        try:
            return sha256(file.read_bytes()).hexdigest()
        except FileNotFoundError:
            return None
        except OSError:
            raise self._taken(path) from None

    def _taken(self, path: str) -> GnnvizError:
        why = "has changed since gnnviz wrote it" if path in self._files else "is not gnnviz's"
        return GnnvizError(
            f"The site needs the place of {quoted(self.root / path, 200)}, and what is there "
            f"{why}. Move it away, or publish into another folder."
        )


def _read(file: Path) -> tuple[dict[str, str], dict[str, Any]]:
    try:
        manifest = json.loads(file.read_bytes())
        if (version := manifest["gnnviz-site"]) != VERSION:
            raise GnnvizError(
                f"This site's format is version {quoted(version)}, and this gnnviz writes "
                f"{VERSION}. Upgrade gnnviz, or publish into another folder."
            )
        files, results = dict(manifest["files"]), dict(manifest["results"])
        named = [*files, *(path for kept in results.values() for path in kept["files"])]
        if all(map(_PLAIN_PATH.fullmatch, named)) and all(r["value"] for r in results.values()):
            return files, results
    except GnnvizError:
        raise
    except FileNotFoundError:
        return {}, {}
    except NotADirectoryError:
        raise GnnvizError(f"{quoted(file.parent, 200)} is a file. Name a folder.") from None
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        pass
    raise GnnvizError(
        f"{quoted(file, 200)} cannot be read, so it is not known which files are gnnviz's. "
        "Publish into another folder."
    )
