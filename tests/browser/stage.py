"""The app's host of views without Streamlit, so that a test can feed it payload after payload."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from gnnviz.figures.page import blank_page, styles
from gnnviz.folders import ASSETS

PAGE = """<!doctype html><meta charset="utf-8"><title>Stage</title><link rel="icon" href="data:,">
<style>* { box-sizing: border-box } %s</style><main></main><script>
  const posted = [];
  async function show(name) {
    const { present } = await import("/core/host.js");
    const bytes = new Uint8Array(await (await fetch(name)).arrayBuffer());
    await present(document.querySelector("main"), bytes, location.origin, (...m) => posted.push(m));
  }
</script>"""


class Stage(ThreadingHTTPServer):
    """Serves `files` over the assets, and keeps what is posted to it in `received`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=ASSETS))
        self.address = f"http://127.0.0.1:{self.server_port}/"
        self.files, self.received = {"/": (PAGE % styles()).encode()}, {}
        self.files |= {f"/{js.name}": js.read_bytes() for js in Path(__file__).parent.glob("*.js")}

    def offer(self, payload):
        self.files["/payload"] = payload.packed()
        self.files[f"/replays/{payload.view}"] = blank_page(payload.view).encode()
        self.files |= {f"/scenes/{scene.key}": scene.payload for scene in payload.scenes}

    def show(self, page, payload):
        self.offer(payload)
        if page.url != self.address:
            page.goto(self.address)
        page.evaluate("show('payload')")


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path not in self.server.files:
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", f"text/{'javascript' if '.js' in self.path else 'html'}")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        return self.wfile.write(self.server.files[self.path])

    def do_POST(self):
        self.server.received[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def staged():
    with Stage() as stage:
        Thread(target=stage.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield stage
        finally:
            stage.shutdown()
