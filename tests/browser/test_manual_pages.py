"""What the manual's own script and styles do to a page."""

from gnnviz.manual.build import DOCS

THEME = DOCS.parent / "assets" / "manual"


def test_a_flag_is_never_cut_at_the_end_of_a_line(page):
    page.set_content("<main class=md-typeset style=width:0><p><code>a [--model-file &lt;b>]</code>")
    page.add_style_tag(path=THEME / "manual.css")
    page.add_script_tag(path=THEME / "manual.js")
    assert page.locator("code").text_content() == "a [--model-file <b>]"
    assert page.get_by_text("--model-file").evaluate("flag => flag.getClientRects().length") == 1
