from urllib.parse import unquote_plus

from playwright.sync_api import expect

from tests.browser.pictures import button, choose, open_page, wait_until_trained
from tests.browser.test_files import paste, receipt


def read(page, text):
    page.get_by_role("textbox", name="Sentence", exact=True).fill(text)
    button(page, "Read").click()


def test_sentiment_rises_through_a_typed_sentence_that_can_be_edited(page, server):
    page.goto(f"{server}/trees")
    expect(page.locator(".gv-waits").first).to_be_attached()
    wait_until_trained(page)
    box = page.get_by_role("textbox", name="Sentence", exact=True)
    read(page, "the zebra is not very good")
    expect(box).to_have_value("((the zebra) (is (not (very good))))")
    expect(page.locator("h3", has_text="Predicted Negative")).to_be_visible()
    expect(page.locator(".gv-unknown")).to_have_text("zebra")
    widths = page.locator(".gv-flow").evaluate_all("all => all.map(e => e.style.strokeWidth)")
    assert len(set(widths)) == 10

    page.get_by_role("button", name="good", exact=True).click()
    page.get_by_role("textbox", name="Word").fill("bad")
    page.keyboard.press("Enter")
    expect(page.locator("h3", has_text="Predicted Positive")).to_be_visible()
    page.get_by_role("button", name="not very bad", exact=True).click()
    expect(page.locator(".gv-step").first.locator("tbody th")).to_have_text(["not", "very bad"])
    button(page, "Swap children").click()
    expect(box).to_have_value("((the zebra) (is ((very bad) not)))")
    expect(page.get_by_text("Before the edit: Positive")).to_be_visible()
    page.wait_for_url(lambda url: "very bad) not" in unquote_plus(url))
    page.reload()
    expect(box).to_have_value("((the zebra) (is ((very bad) not)))")
    expect(page.get_by_text("Before the edit: Positive")).to_be_visible()
    choose(page, "Model", "Tree-LSTM, Child-Sum")
    expect(page.get_by_text("The edit changed nothing")).to_be_visible()

    read(page, "((a b) c")
    expect(page.get_by_text("this bracket is never closed")).to_be_visible()
    expect(box).to_have_value("((a b) c")
    page.get_by_role("searchbox").fill("plot wonderful")
    expect(page.locator("[data-item]").filter(has_not_text="wonderful")).to_have_count(0)
    page.locator("[data-item]").first.click()
    expect(page.locator(".gv-word", has_text="wonderful").first).to_be_visible()


def test_a_pair_shows_both_trees_its_scores_and_the_licence(page, server, load_task):
    load_task("sick")
    page.goto(f"{server}/trees?data=sick&model=treelstm-childsum&subset=50&epochs=2")
    expect(page.get_by_text("for non-commercial use only")).to_be_visible()
    expect(page.get_by_text("test Pearson")).to_be_visible()
    expect(page.get_by_role("textbox", name="Second sentence")).to_be_visible()
    for name in ("predicted", "target", "this pair"):
        expect(page.locator(f'[data-name="{name}"]')).to_be_attached()


def test_an_own_graph_is_read_if_it_is_a_tree(page, server):
    page.goto(f"{server}/graph?view=load")
    paste(page, "top left\ntop right\nleft right")
    expect(receipt(page)).to_contain_text("3 nodes")
    open_page(page, "Trees")
    expect(page.get_by_text("from 'left' to 'right' closes a cycle")).to_be_visible()
    page.goto(f"{server}/graph?view=load")
    paste(page, "top left\ntop right\nleft low")
    expect(receipt(page)).to_contain_text("4 nodes")
    open_page(page, "Trees")
    expect(page.locator(".gv-phrase")).to_have_count(4)
