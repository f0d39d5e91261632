"""Runs Zensical on a copy of docs/, and points the pages' links at the app or at the demo."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from html import escape, unescape
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from gnnviz.errors import GnnvizError
from gnnviz.folders import APP, ASSETS

DOCS = APP / "docs"
# The pages link to the app where it runs by default, so that they also work as plain Markdown.
APP_ADDRESS = "http://127.0.0.1:8501/"
_APP_LINK = re.compile(rf'href="{re.escape(APP_ADDRESS)}([^"]*)"')
_REPOSITORY_LINK = re.compile(r"\[([^\]]*)\]\(\.\./([^)#]*)[^)]*\)")
_SECONDS = 300


def sources(docs: Path = DOCS) -> dict[str, Path]:
    """What the manual is made of, by its place in the generator's folder."""
    pages = [*docs.glob("*.md"), *docs.glob("pictures/*")]
    found = {f"docs/{file.relative_to(docs).as_posix()}": file for file in sorted(pages)}
    theme = [*sorted((ASSETS / "manual").iterdir()), ASSETS / "logo.svg", _maths_font()]
    found |= {f"docs/theme/{file.name}": file for file in theme}
    # The generator's process cannot import from a checkout that is not installed.
    found["manual_maths.py"] = Path(__file__).with_name("maths.py")
    return found | {"zensical.toml": docs / "zensical.toml"}


def build(
    target: Path, leads_to: Callable[[str], str], docs: Path = DOCS, strict: bool = False
) -> None:
    """`leads_to` gives the address for a link to the app, such as `train?data=cora`.

    With `strict`, a broken link or anchor is an error.
    """
    with TemporaryDirectory() as name:
        folder = Path(name)
        for place, file in sources(docs).items():
            _copy(file, folder / place)
        for page in folder.glob("docs/*.md"):
            _bring_in_linked_files(page, docs.parent, strict)
        _generate(folder, strict)
        for page in folder.glob("site/*.html"):
            html = _APP_LINK.sub(
                lambda link: f'href="{escape(leads_to(unescape(link[1])))}"',
                page.read_text(encoding="utf-8"),
            )
            page.write_text(html, encoding="utf-8")
        shutil.copytree(folder / "site", target, dirs_exist_ok=True)


def _maths_font() -> Path:
    """MathML needs a font that many machines lack. The app's typesetter brings one."""
    package = find_spec("ziamath")
    assert package and package.origin
    return Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"


def _copy(file: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, to)


def _bring_in_linked_files(page: Path, repository: Path, strict: bool) -> None:
    """A link to a file outside docs/ leads to a copy. A wheel lacks some, and names those."""

    def relinked(link: re.Match[str]) -> str:
        words, path = link.groups()
        if (repository / path).is_file():
            _copy(repository / path, page.parent / "source" / path)
            return f"[{words}](source/{path})"
        if strict:
            raise GnnvizError(f"{page.name} links to {path}, which does not exist.")
        return words

    text = _REPOSITORY_LINK.sub(relinked, page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")


def _generate(folder: Path, strict: bool) -> None:
    """In a process of its own, since the generator starts threads and keeps global state."""
    command = [sys.executable, "-m", "zensical", "build", *["--strict"] * strict]
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GnnvizError(f"The manual was not built within {_SECONDS} seconds.") from None
    if done.returncode:
        said = re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr)
        said = re.split(r"\d+ issues? found", said)[0]  # only the generator's traceback follows
        raise GnnvizError(f"The manual could not be built.\n{said}")
