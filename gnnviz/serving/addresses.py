"""Where others can reach this machine."""

import re
import socket
from urllib.parse import urlsplit

EVERY_ADDRESS = ("0.0.0.0", "::")


def is_local(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127\.[\d.]+", host))


def own_hosts() -> list[str]:
    """From the machine's own interfaces, since it may have no way to the internet."""
    import psutil

    up = [name for name, state in psutil.net_if_stats().items() if state.isup]
    found = (entry for name in up for entry in psutil.net_if_addrs().get(name, ()))
    return [e.address for e in found if e.family == socket.AF_INET and not is_local(e.address)]


def for_others(page: str, listening: str, port: int) -> str:
    """Whoever starts the server has its pages open as localhost, which is of no use to others."""
    parts = urlsplit(page)
    if listening in EVERY_ADDRESS and is_local(parts.hostname or "") and (hosts := own_hosts()):
        return f"http://{hosts[0]}:{port}{parts.path}"
    return page
