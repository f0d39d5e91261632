"""What a link can ask for that the server should not try."""

from tests.app.test_pages import said


def test_a_network_that_cannot_fit_is_refused_with_what_to_lower(visit, load_task):
    load_task("pubmed")

    async def steps(visitor):
        await visitor.open("inspect", "data=pubmed&model=gcn&model.layers=64&model.hidden=256")
        assert "lower Layers (now 64) or Hidden (now 256)" in await said(visitor, "limit")

    visit(steps)
