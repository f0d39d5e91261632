import csv
import io
import re
import zipfile

import pytest
from playwright.sync_api import expect

from gnnviz.training import run_file
from tests.browser.pictures import button, canvas, downloaded, wait_until_trained
from tests.test_lessons import LESSONS, right_choice


def arrived(page, place):
    """The address holds all that the step asked for, and a picture is there with no complaint."""
    page.wait_for_function(
        """([path, wanted]) => location.pathname === `/${path}` && wanted.every(([key, value]) => {
          const found = new URLSearchParams(location.search).get(key);
          return found === value || Number(found ?? "x") === Number(value);
        })""",
        arg=[place.page, place.query],
    )
    expect(page.locator(".gv-view .gv-panel").first).to_be_visible()
    expect(page.locator(".st-key-preface [class*=st-key-problem]")).to_have_count(0)


def test_a_student_plays_a_lesson_on_a_phone_and_on_a_projector(page, server):
    """test_lesson_screens.py plays all of them."""
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"{server}/lessons")
    expect(page).to_have_url(re.compile("seed="))
    button(page, "Start lesson 2").click()
    panel, (step, following, *_) = page.locator(".st-key-lesson"), LESSONS["messages"].steps
    arrived(page, step.before)
    # Back leads to the list, and not to an address that leads here again.
    *_, listed, _ = page.evaluate("navigation.entries().map((entry) => entry.url)")
    assert "/lessons?" in listed and "lesson=" not in listed
    expect(panel.get_by_text(step.question)).to_be_in_viewport(ratio=1)
    expect(page.locator(".gv-plane").first).to_be_in_viewport(ratio=0.15)

    page.set_viewport_size({"width": 1280, "height": 720})
    expect(page.locator(".gv-panel:visible")).to_have_count(1)
    expect(page.locator(".st-key-toolbar")).to_be_hidden()
    panel.get_by_text(right_choice(step), exact=True).click()
    button(panel, re.escape(step.action)).click()
    arrived(page, step.after)
    button(panel, "Check").click()
    expect(panel.get_by_text("As you predicted.")).to_be_visible()
    pictures = page.locator(".gv-plane:visible")
    expect(pictures).to_have_count(2)
    text, before, after = (each.bounding_box() for each in (panel, *pictures.all()))
    assert text["x"] + text["width"] < before["x"] < before["x"] + before["width"] < after["x"]
    assert min(before["height"], after["height"]) > 400
    expect(page.locator(".gv-view").first).to_have_attribute("data-view", "equation")
    button(panel, "Next").click()
    expect(panel.get_by_role("heading", name=following.title)).to_be_visible()
    expect(pictures).to_have_count(1)
    button(panel, "Skip").click()
    arrived(page, LESSONS["messages"].steps[2].before)  # on another page
    page.wait_for_timeout(1600)  # any sooner, and the old address counts as an echo
    page.go_back()
    expect(panel.get_by_role("heading", name=following.title)).to_be_visible()


def test_a_wrong_prediction_survives_a_reload_and_is_handed_in_with_the_run(page, server, tmp_path):
    page.goto(f"{server}/lessons?lesson=messages&step=2")
    page.get_by_text("All 18").click()
    expect(button(page, "Check")).to_be_enabled()
    page.get_by_role("textbox", name="Your reason").fill("It is *connected*")
    button(page, "Check").click()
    expect(page.get_by_text("Not as you predicted. The answer: 12.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("12 nodes, up from 5")).to_be_visible()
    expect(page.get_by_text("The nodes at the bottom")).to_be_visible()
    page.goto(page.url.replace("toolbar%2C", ""))
    wait_until_trained(page)
    with zipfile.ZipFile(downloaded(page, "My answers", tmp_path)) as archive:
        (row,) = csv.DictReader(io.StringIO(archive.read("answers.csv").decode("utf-8-sig")))
        assert run_file.opened(archive.read("run.gnnviz")).checkpoint.epoch == 100
    assert (row["prediction"], row["reason"], row["right"]) == ("All 18", "It is *connected*", "no")


def test_a_link_hides_controls_and_enlarges_text(page, server):
    def size():
        return page.locator(".gv-panel h3").first.evaluate(
            "e => parseFloat(getComputedStyle(e).fontSize)"
        )

    page.goto(f"{server}/inspect?epochs=2")
    usual = size()
    page.goto(f"{server}/inspect?epochs=2&hide=Pages,data,model,settings,share,tabs&text=large")
    wait_until_trained(page)
    expect(page.get_by_role("button", name="Laboratories")).to_be_hidden()
    header = page.get_by_test_id("stHeader").bounding_box()
    assert header["height"] <= page.locator(".st-key-toolbar").bounding_box()["y"]
    expect(page.get_by_role("combobox", name=re.compile("Data|Model"))).to_have_count(0)
    expect(page.get_by_role("button", name=re.compile("Settings|Share"))).to_have_count(0)
    expect(page.get_by_role("radio")).to_have_count(0)
    assert size() > 1.25 * usual
    page.set_viewport_size({"width": 1920, "height": 1080})
    assert size() > 1.6 * usual


def test_the_keyboard_picks_a_node_and_charts_describe_themselves(page, server):
    page.goto(f"{server}/embeddings?data=lesmis&epochs=5&method=PCA")
    wait_until_trained(page)
    canvas(page, "The graph").focus()
    for key in ("PageDown", "PageDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Selected: Myriel")).to_be_visible()
    page.goto(f"{server}/train?data=lesmis&epochs=5")
    expect(page.get_by_role("img", name="Loss by epoch")).to_have_accessible_description(
        re.compile(r"training: first [\d.]+ at 0, last [\d.]+ at 5")
    )


@pytest.mark.parametrize("path", ["train", "embeddings?view=before-and-after", "compare", "trees"])
def test_a_tablet_has_room_for_every_picture(page, server, path):
    page.set_viewport_size({"width": 820, "height": 1180})
    page.goto(f"{server}/{path}")
    pictures = page.locator(".gv-view").locator(".gv-plane:visible, .gv-frame:visible")
    expect(pictures.first).to_be_visible()
    for picture in pictures.all():
        box = picture.bounding_box()
        assert box["height"] > 100
        assert box["x"] + box["width"] <= 820
