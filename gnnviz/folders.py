"""Where the app's own files are: in a checkout beside the package, and in a wheel inside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

APP = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP / "assets"
