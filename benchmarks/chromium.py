"""The Chromium that scripts and tests drive."""

import os
import shutil

# The shell is the same engine without a browser's windows, and so lighter.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def installed_chromium() -> str | None:
    """None leaves the choice to Playwright."""
    if named := os.environ.get("GNNVIZ_CHROMIUM"):
        return shutil.which(named) or named
    return next(filter(None, map(shutil.which, _NAMES)), None)
