"""Typing a molecule on /inspect."""

from urllib.parse import urlencode

from tests.app.test_pages import said

NITRILE = "N#Cc1ccc([N+](=O)[O-])cc1"
BOX = ("text_input", "smiles")


def test_a_typed_molecule_is_shown_and_linked_and_a_faulty_one_shows_no_prediction(
    visit, load_task
):
    load_task("mutag")
    seen = {}

    async def sender(visitor):
        await visitor.open("inspect", "data=mutag&model=gcn&epochs=1")
        await visitor.settle()
        await visitor.pick(*BOX, string_value=NITRILE)
        await visitor.until(lambda: visitor.view().get("smiles") == NITRILE)
        seen.update(link=visitor.link, sway=visitor.view()["sway"].tolist())
        await visitor.pick(*BOX, string_value="**<b>")
        await said(visitor, "'**<b>' cannot be read as a molecule")
        assert visitor.view() == {}
        await visitor.pick("number_input", "graph", double_value=9)
        await visitor.until(lambda: visitor.view().get("title") == "Graph 9")
        assert "smiles" not in visitor.link

    async def stranger(visitor):
        await visitor.open("inspect", urlencode(seen["link"]))
        await visitor.settle()
        assert visitor.view()["sway"].tolist() == seen["sway"]

    visit(sender)
    assert len(seen["sway"]) == 11
    visit(stranger)
