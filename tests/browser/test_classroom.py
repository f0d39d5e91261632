"""A lecture behind the manual's nginx, and what open pages do when the server is restarted."""

import re
import zipfile

from playwright.sync_api import expect

from benchmarks.server import kill, logged, running
from benchmarks.voter import Lecturer
from gnnviz.lessons.files import lessons
from gnnviz.lessons.outcome import outcome
from tests.browser.pictures import button, downloaded
from tests.browser.proxy import nginx_before
from tests.conftest import PATIENCE_SECONDS


def test_a_lecture_goes_on_after_the_server_is_killed(page, monkeypatch, tmp_path, unavailable):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "gnn")
    phone, app, fetched = page.context.new_page(), page.context.new_page(), []
    phone.set_viewport_size({"width": 390, "height": 720})
    phone.on("request", lambda request: fetched.append(request.url))
    # A third page of the app is costly.
    page.route("**/network?*", lambda route: route.fulfill(body="<p>A", content_type="text/html"))

    step = lessons()[0]["network"].steps[4]
    (right,) = outcome(step).right
    wrong = next(choice for choice, _ in step.choices if choice != right)

    def serving(port=0):
        return running(tmp_path, "--classroom", "class", patience=PATIENCE_SECONDS, port=port)

    with (
        serving() as (server, port),
        nginx_before([f"127.0.0.1:{port}"], tmp_path, unavailable) as address,
    ):
        lecturer, root = Lecturer(port, logged(tmp_path), "/gnn"), f"http://{address}/gnn"
        page.goto(f"{root}/class/lecturer")
        expect(page.get_by_role("alert")).to_contain_text("Open the private address")
        page.goto(f"{root}/class/lecturer#{lecturer.secret}")
        expect(page.locator("#address")).to_have_text(f"{address}/gnn/class")
        page.wait_for_function("() => document.querySelector('.qr').naturalWidth")
        phone.goto(f"{root}/class")
        phone.get_by_label("Your name or number").fill("<b>Zebedee")
        button(phone, "Save").click()
        expect(page.get_by_text("1 has joined", exact=True)).to_be_visible()

        lecturer.fetch("steer", {"action": "go", "lesson": "network", "step": 5})
        button(page, "Open vote 1").click()
        phone.get_by_role("button", name=wrong).click()
        expect(phone.locator("#status")).to_contain_text("Counted")
        expect(page.locator("#count")).to_have_text("1")
        expect(page.frame_locator("iframe").get_by_text("A")).to_be_attached()
        page.locator("#picture").click()
        page.keyboard.press("PageDown")  # a clicker, which closes the vote
        button(page, "Open vote 2").click()
        app.goto(f"{root}/lessons?lesson=network&step=2")
        app.get_by_placeholder("Type a number").fill("5/2")
        button(app, "Check").click()
        expect(app.get_by_text("As you predicted.")).to_be_visible()
        expect(app.get_by_role("link", name="Vote now")).to_have_attribute("href", f"{root}/class")

        kill(server)
        phone.get_by_role("button", name=right).click()
        expect(phone.locator("#status")).to_contain_text("not counted yet")
        for each in (page, phone, app):
            expect(each.get_by_text(re.compile("^No connection to the"))).to_be_visible()
        with app.expect_event("load"), serving(port):
            expect(phone.locator("#status")).to_contain_text("Counted")
            expect(app.get_by_text(re.compile("^No connection to the"))).to_be_hidden()
            expect(app.get_by_text("The server is back")).to_be_hidden()
            expect(app.get_by_text("As you predicted.")).to_be_visible()
            with zipfile.ZipFile(downloaded(app, "My answers", tmp_path)) as handed_in:
                answers = handed_in.read("answers.csv").decode()
            assert ",5/2," in answers and right in answers

            button(page, "Show the answer").click()
            expect(page.locator("#gain")).to_have_text("0%, then 100% predicted it.")
            expect(page.locator(".bar.right")).to_contain_text(right)
            page.wait_for_function(
                "() => { const [first, second] = document.querySelectorAll('.bar.right i');"
                "return second.offsetWidth > 50 * first.offsetWidth; }"
            )
            expect(phone.locator("#verdict")).to_contain_text("As you predicted.")
            for private in (lecturer.secret, "Zebedee"):
                assert private not in page.url + page.content()
            button(page, "1 joined").click()
            button(page, "Show names").click()
            expect(page.get_by_role("cell", name="<b>Zebedee")).to_be_visible()
    assert all(re.match(f"{root}/(class|_gnnviz/assets/(classroom/|logo))", url) for url in fetched)


def test_without_a_class_a_page_says_what_a_restart_loses(page, server):
    page.goto(f"{server}/lessons")
    expect(page.get_by_text("are not kept if the server restarts")).to_be_visible()
    assert [c["expires"] for c in page.context.cookies() if c["name"] == "gnnviz_visitor"] == [-1]
    wake = "document.dispatchEvent(new Event('visibilitychange'))"
    launches = [page.request.get(f"{server}/_gnnviz/launch").text()]

    def answer(route):
        """The tab sleeps through a restart, while the old server's answer is on its way."""
        if launches:
            page.evaluate(wake)
        route.fulfill(body=launches.pop() if launches else "another")

    page.route("**/_gnnviz/launch", answer)
    page.evaluate(wake)
    expect(page.get_by_text("The server was restarted")).to_be_visible()
    expect(button(page, "Reload")).to_be_visible()
