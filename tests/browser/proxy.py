"""nginx, with the manual's configuration."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

from gnnviz.folders import APP

AROUND = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ access_log off; client_body_temp_path b; proxy_temp_path p; fastcgi_temp_path f;
uwsgi_temp_path u; scgi_temp_path s; {} }}"""


@contextmanager
def nginx_before(servers, folder, unavailable):
    """Gives its host and port."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not nginx:
        unavailable("nginx is not installed.")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    manual = (APP / "docs" / "serving.md").read_text(encoding="utf-8")
    (site,) = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    replicas = "".join(f"server {server.removeprefix('http://')};" for server in servers)
    site = site.replace("server 127.0.0.1:8501;", replicas)
    (folder / "nginx.conf").write_text(
        AROUND.format(site.replace("listen 80", f"listen {address}"))
    )
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            while not (folder / "nginx.pid").exists():
                assert proxy.poll() is None
            yield address
        finally:
            proxy.terminate()
