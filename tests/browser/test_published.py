"""A published site in a browser, under a sub-path of a plain file host."""

import json
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import gnnviz
from benchmarks.file_host import hosting
from benchmarks.publishing import MOST_BYTES, first_picture, watch
from gnnviz import cli
from gnnviz.lessons.judging import judge
from gnnviz.lessons.outcome import Outcome, Reply
from gnnviz.lessons.typed_numbers import readings
from tests.browser.conftest import CHROMIUM_FLAGS, find_chromium
from tests.browser.pictures import OVERFLOWING, button, node_places

MARKUP = "</script><img src=x onerror=alert(1)>'\""
LINK = "/inspect?data=karate&model=gcn&epochs=3&view=influence&node=17"
LINKS = f"""
title = '''{MARKUP} site'''
[[view]]
name = "reach"
title = '''{MARKUP} view'''
caption = '''{MARKUP} caption'''
group = '''{MARKUP} group'''
link = "{LINK}"
vary.model.layers = [1, 2]
[[view]]
link = "/train?data=karate&model=gcn&epochs=3&keep=last"
vary.seed = [0, 1]
"""
LESSON = f"""
version = 2
title = '''{MARKUP} lesson'''
summary = '''{MARKUP} summary'''
recap = "The end."
[[step]]
title = "Deeper"
link = "{LINK}&model.layers=1&panels=1"
text = '''{MARKUP} text, with $x^2$.'''
question = "What does a layer bring?"
action = "Add a layer"
try = "model.layers=2"
beside = true
explanation = "It reaches <<after.reached>> nodes."
[step.choices]
"More" = "after.reached > before.reached"
"<b>No change</b>" = "after.reached == before.reached"
[step.replies]
other = "A layer is a hop."
[[step]]
title = "A number"
link = "{LINK}&model.layers=1"
text = "Count."
question = "What share of the nodes is reached?"
answer = "before.reached / 34:.0%"
within = 0.01
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    (folder / "lessons").mkdir()
    (folder / "lessons" / "mine.toml").write_text(LESSON)
    (folder / "links.toml").write_text(LINKS)
    own = ["--links", folder / "links.toml", "--lessons", folder / "lessons"]
    command = ["publish", folder / "www/course/week 3", *own, "--built-in", "whole-network"]
    cli.main([*map(str, command), "--jobs", "1"])
    with hosting(folder / "www") as found:
        found.site = f"{found.address}/course/week%203"
        yield found
    assert [path for path in found.missing if path != "/favicon.ico"] == []


def reached(node, layers):
    result = gnnviz.train("karate", "gcn", epochs=3, params={"layers": layers})
    return re.compile(rf"^{(result.influence(node) > 0).sum()} of 34 nodes")


def has_only_text(page):
    assert page.locator("img[src=x], b:text('No change')").count() == 0
    assert page.evaluate(OVERFLOWING) == []


def test_the_front_page_is_light_and_shows_only_controls_that_work(page, host):
    watch(page)
    host.sent.clear()
    size, _ = first_picture(page, f"{host.site}/")
    # The default site's front page adds its cards, of which a browser may fetch some early.
    assert 100_000 < size < MOST_BYTES - 60_000
    assert sum("/data/" in path for path, _ in host.sent) <= 7  # of 16 runs, and of three cards
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP} site")
    expect(page.get_by_text("Replays of recorded runs")).to_be_visible()
    assert page.locator(".gv-needs-python").count() > 0
    assert page.locator(".gv-needs-python:visible").count() == 0

    showpiece = page.locator(".site-showpiece")
    button(showpiece, "max").click()
    showpiece.get_by_role("slider", name="Layers").fill("2")
    expect(showpiece.locator(".gv-strip")).to_contain_text(re.compile("Layer 3.*max", re.DOTALL))
    showpiece.get_by_role("slider", name="Epoch").press("End")
    expect(showpiece.get_by_text("Epoch 60 of 60")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 720})
    page.locator(".site-card").last.scroll_into_view_if_needed()
    expect(page.locator(".site-card").last.locator("canvas").first).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth") == 390


def test_a_view_follows_clicks_sliders_and_its_address(page, host):
    page.goto(f"{host.site}/views/reach.html?model.layers=1")
    expect(page.get_by_text(reached("17", 1))).to_be_visible()
    expect(page.get_by_text(f"{MARKUP} caption")).to_be_visible()
    has_only_text(page)
    page.mouse.click(*node_places(page.locator("canvas[role=img]").first)[33])
    expect(page.get_by_text(reached("34", 1))).to_be_visible()
    page.get_by_role("slider", name="Layers").fill("1")
    expect(page.get_by_text(reached("34", 2))).to_be_visible()
    expect(page).to_have_url(re.compile(r"\?model\.layers=2$"))

    for lost in ("**/*.bin", "**/core/scene.js"):
        page.route(lost, lambda route: route.abort())
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("did not arrive")
        page.unroute(lost)
        button(page, "Try again").click()
        expect(page.get_by_text(reached("17", 2))).to_be_visible()

    # The next run arrives, but not what it says of the node that was clicked.
    page.mouse.click(*node_places(page.locator("canvas[role=img]").first)[33])
    expect(page.get_by_text(reached("34", 2))).to_be_visible()
    other = json.loads(page.locator("#site-played").text_content())["recordings"][0]["file"]
    page.route(lambda url: not url.endswith(other), lambda route: route.abort())
    page.get_by_role("slider", name="Layers").fill("0")
    expect(page.get_by_role("alert")).to_contain_text("did not arrive")


def test_the_epochs_of_training_are_scrubbed_and_stay_chosen(page, host):
    def scores(seed):
        found = gnnviz.train("karate", "gcn", epochs=3, seed=seed).history[1]["validation"]
        return f"Epoch 1 of 3: validation accuracy {found['accuracy']:.1%}"

    page.goto(f"{host.site}/views/train.html")
    expect(page.locator(".site-summary")).to_contain_text("Epoch 3 of 3")
    drawn = page.locator(".gv-panel:has(table)").last
    before = drawn.text_content()
    page.get_by_role("slider", name="Epoch").fill("0")
    expect(drawn).not_to_have_text(before)
    page.get_by_role("slider", name="Epoch").fill("1")
    expect(page.locator(".site-summary")).to_contain_text(scores(0))
    page.get_by_role("slider", name="Seed").fill("1")
    expect(page.locator(".site-summary")).to_contain_text(scores(1))
    assert scores(0) != scores(1)


def test_the_snippet_shows_one_panel_in_another_site(page, host, tmp_path):
    page.goto(f"{host.site}/views/reach.html?model.layers=1")
    button(page, "Embed").click()
    page.get_by_label("Show").select_option("2")
    snippet = page.get_by_label("Snippet").input_value()
    expect(page.get_by_text("works only on your machine")).to_be_visible()
    blog_page = f"<!doctype html>{snippet}<p style='height: 200vh'>"
    (tmp_path / "index.html").write_text(blog_page, encoding="utf-8")
    # To a browser, another port is the same site, and localhost is another than 127.0.0.1.
    flags = [flag.replace("EXCLUDE", "EXCLUDE localhost, EXCLUDE") for flag in CHROMIUM_FLAGS]
    kind = page.context.browser.browser_type
    path = find_chromium(SimpleNamespace(chromium=kind))
    with hosting(tmp_path) as blog, kind.launch(executable_path=path, args=flags) as other:
        tab, asked = other.new_page(viewport={"width": 390, "height": 720}), []
        tab.on("request", lambda request: asked.append(request.url))
        tab.goto(f"http://localhost:{blog.server_port}/")
        frame = tab.frame_locator("iframe")
        expect(frame.get_by_text(reached("17", 1))).to_be_visible()
        expect(frame.locator(".gv-panel:visible")).to_have_count(1)
        expect(frame.locator(".gv-player")).to_be_visible()  # which is another panel's
        frame.get_by_role("slider", name="Layers").fill("1")
        expect(frame.get_by_text(reached("17", 2))).to_be_visible()
        expect(frame.get_by_role("link", name="Replay")).to_have_attribute(
            "href", f"{host.site}/views/reach.html?model.layers=2"
        )
        assert frame.locator("html").evaluate("e => e.scrollHeight <= innerHeight")
        tab.locator("iframe").evaluate("e => e.src = e.src.replace('panels=2', 'panels=1')")
        frame.get_by_role("img", name="Influence on the graph").hover()
        tab.mouse.wheel(0, 200)
        tab.wait_for_function("scrollY > 0")  # and the graph was not zoomed instead
    assert [url for url in asked[1:] if not url.startswith(host.site)] == []


def test_a_lesson_is_answered_and_checked(page, host):
    page.goto(f"{host.site}/lessons.html")
    has_only_text(page)
    page.get_by_role("link", name=f"{MARKUP} lesson").click()
    expect(page.locator(".gv-panel:visible")).to_have_count(1)
    page.get_by_role("math", name="x^2").locator(".gv-symbol").focus()
    expect(page.get_by_role("tooltip")).to_contain_text("feature")
    expect(button(page, "Add a layer")).to_be_disabled()
    page.get_by_label("<b>No change</b>").check()
    button(page, "Add a layer").click()
    expect(page.locator(".gv-panel:visible")).to_have_count(2)
    expect(page.get_by_label("More", exact=True)).to_be_disabled()
    expect(page.get_by_text("It reaches")).to_be_hidden()
    button(page, "Check").click()
    for text in ("Not as you predicted. The answer: More.", "A layer is a hop.", "reaches 6 nodes"):
        expect(page.get_by_text(text)).to_be_visible()
    has_only_text(page)

    page.get_by_role("link", name="Next").click()
    page.get_by_role("textbox").fill("a few")
    expect(button(page, "Check")).to_be_disabled()
    page.get_by_role("textbox").fill("3/34")
    page.get_by_role("textbox").press("Enter")
    expect(page.locator(".site-verdict:visible")).to_have_text("As you predicted.")
    page.get_by_role("link", name="Next").click()
    page.reload()
    expect(page.get_by_text("You answered 2 of 2 questions, 1 as predicted.")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("textbox")).to_have_value("3/34")
    button(page, "Start this step again").click()
    expect(page.get_by_role("textbox")).to_be_empty()


TYPED = [
    "0.5",
    "0,5",
    "1/2",
    "½",
    "1½",
    "1 1/2",
    "50%",
    "50",
    "-50 %",
    "−.5",
    "+5.",
    "1,500",
    "1.500,25",
    "1 000",
    "1'000.5",
    "5e-1",
    "1E999",
    "1/0",
    "0/0",
    "≈ 0.33",
    "= 1 ÷ 3",
    "٠٫٥",
    "５０％",
    "2²",
    "0x10",
    "1_0",
    "Infinity",
    "nan",
    "",
    "%",
    "--1",
    "1,2,3",
    "33",
    "0.34",
    "0.35",
    "25",
    "many",
]


def test_the_browser_judges_as_python_does(page, host):
    page.goto(f"{host.site}/lessons.html")
    module = page.locator("script[type=module]").get_attribute("src").replace("front", "judging")
    replies = (Reply("other", "1"), Reply(0.25, "2"), Reply(1500.0, "3"))
    outcomes = [
        Outcome(("50%",), "", (), replies, number=0.5),
        Outcome(("0.33",), "", (), replies[1:], number=1 / 3, within=0.01),
        Outcome(("many",), "", (), (Reply("25", "1"),)),
    ]
    for outcome in outcomes:
        question = outcome._asdict() | {
            "replies": [None if each.to == "other" else each.to for each in outcome.replies]
        }
        found = page.evaluate(
            """async ([module, question, typed]) => {
              const { judge, readings } = await import(new URL(module, location.href));
              return typed.map((text) => [readings(text), judge(question, text)]);
            }""",
            [module, question, TYPED],
        )
        texts = [*(each.text for each in outcome.replies), ""]
        for text, (numbers, verdict) in zip(TYPED, found, strict=True):
            wanted = judge(outcome, text)
            assert numbers == pytest.approx(readings(text)), text
            assert (verdict["right"], texts[verdict["reply"]]) == (wanted.right, wanted.reply), text
