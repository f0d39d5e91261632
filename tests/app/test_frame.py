"""What surrounds the pages."""

import re
from http.client import HTTPConnection

from gnnviz.figures.page import styles
from gnnviz.ui.controls.loader import SAMPLES


def test_the_styles_are_a_file_that_is_linked_and_kept(server, visit):
    connection = HTTPConnection(server.removeprefix("http://"))
    for path in ("/", "/fixed-point", "/mistyped"):
        connection.request("GET", path)
        page = connection.getresponse().read().decode()
        (address,) = re.findall(r'href="\.(/_gnnviz/styles[^"]+)"', page)
    connection.request("GET", address)
    sheet = connection.getresponse()
    assert (sheet.read().decode(), "immutable" in sheet.headers["Cache-Control"]) == (
        styles() + styles("styles/app"),
        True,
    )
    connection.close()

    async def steps(visitor):
        await visitor.open("graph")
        assert visitor.view()
        assert visitor.shown("html") == []

    visit(steps)


def test_each_sample_of_the_load_tab_loads_without_a_question(visit):
    for title, nodes in zip(SAMPLES, (5, 4, 5, 5), strict=True):

        async def steps(visitor, title=title, nodes=nodes):
            await visitor.open("graph", "view=load")
            await visitor.press(f"sample-{title}")
            assert visitor.link["data"] == "mine"
            assert any(f"{nodes} nodes" in text.body for text in visitor.shown("text"))

        visit(steps)
