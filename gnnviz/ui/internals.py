"""All that relies on Streamlit's internals. Check it before raising Streamlit's upper bound."""

from pathlib import Path

from streamlit import file_util, net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import cli


def current_tab() -> str:
    """Streamlit's name for the browser tab whose page is being run."""
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_open(tab: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(tab)


def first_page() -> str:
    """The HTML that Streamlit serves for every page."""
    return Path(file_util.get_static_dir(), "index.html").read_text(encoding="utf-8")


def run_server(script: str, *options: str) -> None:
    """As `streamlit run` would, but a socket from another origin asks no outside service."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    cli.main(["run", script, *options], prog_name="gnnviz")
