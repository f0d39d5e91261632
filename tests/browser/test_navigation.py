import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.pictures import open_tab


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
