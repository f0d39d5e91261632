import csv
import re
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.browser.pictures import canvas, curve, downloaded, open_tab


def test_the_last_click_wins_on_a_slow_line_and_back_undoes_it(page, server):
    page.add_init_script(path=Path(__file__).with_name("slow_line.js"))
    page.goto(f"{server}/spectral?view=depth")
    expect(page.locator('[data-view="depth"]')).to_be_visible()
    expect(page).to_have_url(re.compile("data=karate"))
    open_tab(page, "Frequencies")
    page.wait_for_timeout(300)
    open_tab(page, "Design a filter")
    expect(page.locator('[data-view="design"]')).to_be_visible()
    page.wait_for_timeout(2000)
    expect(page.get_by_role("radio", name="Design a filter")).to_be_checked()
    expect(page).to_have_url(re.compile("view=design-a-filter"))
    page.go_back()
    expect(page).not_to_have_url(re.compile("view=design-a-filter"))
    expect(page.get_by_role("radio", name="Design a filter")).not_to_be_checked()


def test_a_graph_that_does_not_arrive_is_explained_and_fetched_again(page, server):
    page.route("**/scenes/*", lambda route: route.abort())
    page.goto(f"{server}/spectral?data=lesmis&view=design-a-filter")  # no training, so no updates
    expect(page.get_by_role("alert").filter(has_text="The graph did not arrive")).to_be_visible()
    page.wait_for_load_state("networkidle")
    page.unroute("**/scenes/*")
    page.get_by_role("button", name="Try again").click()
    page.wait_for_function("() => document.querySelector('[role=img]')?.plane?.scene?.count === 77")
    expect(page.get_by_text("The graph did not arrive")).to_have_count(0)


def test_back_leaves_the_page_however_much_was_drawn(page, server):
    page.goto(f"{server}/lessons")
    page.goto(f"{server}/graph?view=draw")
    board = canvas(page, "The drawing")
    expect(page).to_have_url(re.compile("seed="))
    for added in (1, 2, 3):
        before = page.url
        board.click(position={"x": 30, "y": 50 + 70 * added})
        expect(page.get_by_text(f"{34 + added} nodes")).to_be_visible()
        expect(page).not_to_have_url(before)
    page.go_back()
    expect(page).to_have_url(re.compile("/lessons"))


def test_a_curve_by_hand_outlives_another_kind_and_a_link(page, server):
    page.goto(f"{server}/spectral?view=design-a-filter")
    kind, low = page.get_by_role("combobox", name="Kind"), curve(page, "The filter")
    kind.select_option("By hand")
    page.get_by_role("img", name="The filter").click()
    drawn = curve(page, "The filter")
    assert np.abs(drawn - low).max() > 20
    kind.select_option("High-pass")
    expect(page).to_have_url(re.compile("high-pass"))
    page.context.clear_cookies()
    page.reload()
    expect(kind).to_have_value("High-pass")
    kind.select_option("By hand")
    assert np.abs(curve(page, "The filter") - drawn).max() < 1


def test_share_copies_without_a_clipboard_and_gives_the_epoch_that_is_shown(page, server, tmp_path):
    page.add_init_script("delete Navigator.prototype.clipboard")  # as on plain http
    page.add_init_script(
        """const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) {
          if (this.url.endsWith("/_gnnviz/feed")) window.feed = this;
          else window.reruns = (window.reruns ?? 0) + 1;
          return send.call(this, data);
        }"""
    )
    page.goto(f"{server}/train?epochs=10000&epoch=10000")
    page.get_by_role("button", name="Share").click()
    (code := page.get_by_test_id("stCode")).hover()
    code.get_by_role("button").click()
    link = code.locator("code").inner_text()

    def epoch():
        return int(re.search(r"epoch (\d+)", page.get_by_text("Training: epoch").inner_text())[1])

    # Frames go on after their connection has dropped, and none takes a run of the page.
    page.wait_for_function("() => window.feed")
    reruns = page.evaluate("feed.close(), reruns")
    page.wait_for_function("() => feed.readyState === WebSocket.OPEN")
    opened_at = epoch()
    while (before := epoch()) < opened_at + 5:
        page.wait_for_timeout(50)
    assert page.evaluate("reruns") == reruns
    with downloaded(page, r"Predictions \(CSV\)", tmp_path).open(encoding="utf-8-sig") as file:
        (named,) = {int(row["epoch"]) for row in csv.DictReader(file)}
    assert named >= before
    page.set_content("<input autofocus>")
    page.get_by_role("textbox").press("Control+V")
    expect(page.get_by_role("textbox")).to_have_value(link)
