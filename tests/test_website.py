"""The manual's website, built from two small pages. CI builds the real one."""

import re

import pytest

from docs import website
from gnnviz.errors import GnnvizError
from gnnviz.manual.build import APP_ADDRESS as APP
from gnnviz.manual.build import DOCS


@pytest.fixture
def built(tmp_path):
    def with_front_page(text, listed='"index.md", "other.md"'):
        (docs := tmp_path / "docs").mkdir()
        settings = (DOCS / "zensical.toml").read_text(encoding="utf-8")
        settings = re.sub(r"nav = \[.*?\n\]", f"nav = [{listed}]", settings, flags=re.DOTALL)
        (docs / "zensical.toml").write_text(settings, encoding="utf-8")
        (docs / "other.md").write_text("# Other\n\n## A part\n")
        (docs / "index.md").write_text(f"# Front\n\n{text}\n")
        website.write_manual(website.planned(docs), tmp_path / "site", docs)
        return (tmp_path / "site" / "index.html").read_text(encoding="utf-8")

    return with_front_page


def test_links_figures_and_maths_are_made_for_the_web(built):
    html = built(
        f"[a](other.md#a-part) [b]({APP}lessons?lesson=tsne) [c]({APP}graph?view=draw) "
        f'[d]({APP}train?data=karate&model=gin "Mine") $a < b^2$\n\n<!-- live: waves -->'
    )
    for address in ("demo/lessons/tsne.html", f"{APP}graph?view=draw", "demo/views/mine.html"):
        assert f'href="{address}"' in html
    assert '<iframe src="demo/embed/waves.html"' in html
    assert "<msup><mi>b</mi><mn>2</mn></msup>" in html


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[a](nowhere.md)", "nowhere.md"),
        ("[a](other.md#no-part)", "no-part"),
        ("![a](pictures/none.webp)", "none.webp"),
        ("[a](../examples/none.py)", "none.py"),
        (f"[a]({APP}lessons?lesson=nothing)", "nothing"),
        (f"[a]({APP}train?data=karate&model=nothing)", "nothing"),
        ("<!-- live: nothing -->", "nothing"),
        ("![a](https://example.org/a.png)", "another host"),
        (r"$\nothing x$", "nothing"),
    ],
)
def test_what_is_broken_fails_the_build(built, text, named):
    with pytest.raises(GnnvizError, match=named):
        built(text)


def test_a_page_must_be_in_the_navigation(built):
    with pytest.raises(GnnvizError, match=r"other\.md"):
        built("", listed='"index.md"')
