"""What differs on a real network, shown on 127.0.0.1."""

import socket
import time
from unittest.mock import Mock

import pytest
from streamlit import config, net_util
from streamlit.web import bootstrap  # noqa: TID251
from streamlit.web.server.server_util import is_url_from_allowed_origins  # noqa: TID251

from gnnviz.datasets.linked import LONGEST
from gnnviz.ui.launch import serve

SEGMENT = 1448  # what one Ethernet frame carries


def test_the_longest_link_may_arrive_in_pieces(server):
    request = f"GET /train?graph={'a' * LONGEST} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2])), 60) as line:
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for start in range(0, len(request), SEGMENT):
            line.sendall(request[start : start + SEGMENT])
            time.sleep(0.01)
        assert line.recv(100).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_serving_a_class_asks_no_outside_service(monkeypatch, capsys, host):
    """No server starts, and both of Streamlit's lookups are stand-ins."""
    outside = Mock(return_value=None)
    monkeypatch.setattr(net_util, "get_external_ip", outside)
    monkeypatch.setattr(net_util, "get_internal_ip", Mock(return_value=None))
    for start in ("run", "run_asgi_app"):
        monkeypatch.setattr(bootstrap, start, lambda *_: bootstrap._print_url(False))
    for kept in ("_config_options", "_main_script_path"):
        monkeypatch.setattr(config, kept, None)
    monkeypatch.setenv("STREAMLIT_SERVER_HEADLESS", "true")
    with pytest.raises(SystemExit, match="0"):
        serve(host, 8600)
    assert "  URL: http://localhost:8600" in capsys.readouterr().out
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    outside.assert_not_called()
