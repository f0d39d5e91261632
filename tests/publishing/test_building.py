"""What a build writes, keeps, removes and refuses."""

import json
import re
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import gnnviz
from gnnviz.lessons import prose
from gnnviz.publishing import build, recording
from gnnviz.publishing.folder import MANIFEST, Folder

ROOT = Path(__file__).parents[2]
SITE = Path("site")
LINK = "http://127.0.0.1:8501/train?data=karate&model=gcn&epochs=2"
GRAPH = "/graph?data=karate"


def contents():
    files = (file for file in SITE.rglob("*") if file.is_file())
    return {file.relative_to(SITE).as_posix(): file.read_bytes() for file in files}


def soup(path):
    return BeautifulSoup((SITE / path).read_text(encoding="utf-8"), "html.parser")


def test_a_second_build_redoes_only_what_changed(publish, listed, monkeypatch):
    varied = ("--link", LINK, "--vary", "model.layers", "--values")
    assert "2 recorded, 0 kept" in publish(*varied, "1,2")
    first = contents()
    assert "0 recorded, 2 kept from the last build. Files written: 0." in publish(*varied, "1,2")
    assert contents() == first
    assert "1 recorded, 1 kept" in publish(*varied, "2,3")
    assert first.keys() - contents().keys()
    assert contents().keys() == listed() | {MANIFEST}
    assert "0 recorded" in publish(*varied, "2,3", "--title", "Other words")

    (recording, *_) = json.loads(soup("views/train.html").find(id="site-played").text)["recordings"]
    (SITE / recording["file"]).unlink()
    assert "1 recorded, 1 kept" in publish(*varied, "2,3")
    monkeypatch.setattr(build, "code_digest", lambda: "a later gnnviz")
    assert "2 recorded, 0 kept" in publish(*varied, "2,3")


def test_the_code_counts_as_a_change(monkeypatch, tmp_path):
    monkeypatch.setattr(build, "_PACKAGE", tmp_path)
    (module := tmp_path / "model.py").write_text("rate = 1")
    before = build.code_digest.__wrapped__()
    module.write_text("rate = 2")
    assert build.code_digest.__wrapped__() != before


def test_an_interrupted_build_goes_on_where_it_stopped(publish, monkeypatch):
    def picture(source, real=recording.picture):
        if source.page == "train":
            raise KeyboardInterrupt
        return real(source)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        patch.setattr(recording, "picture", picture)
        publish("--link", GRAPH, "--link", LINK)
    assert "1 recorded, 1 kept" in publish("--link", GRAPH, "--link", LINK)


def test_files_that_it_did_not_write_are_not_touched(publish):
    own = {"CNAME": b"mine", "views/notes.html": b"mine", "data/marks.bin": b"mine"}
    for path, content in (own | {"index.html": b"mine"}).items():
        (SITE / path).parent.mkdir(exist_ok=True)
        (SITE / path).write_bytes(content)
    with pytest.raises(SystemExit, match=r"index\.html', and what is there is not gnnviz's"):
        publish("--link", GRAPH)
    assert contents() == own | {"index.html": b"mine"}

    (SITE / "index.html").unlink()
    publish("--link", GRAPH)
    (SITE / "views/graph.html").write_bytes(b"edited")
    with pytest.raises(SystemExit, match="has changed since gnnviz wrote it"):
        publish("--link", GRAPH)
    publish("--link", "/")
    assert not (SITE / "embed/graph.html").exists()
    assert (own | {"views/graph.html": b"edited"}).items() <= contents().items()


def test_it_follows_no_link_and_no_manifest_out_of_the_folder(publish):
    (outside := Path("outside")).mkdir()
    SITE.mkdir()
    (SITE / "views").symlink_to(outside.resolve())
    with pytest.raises(SystemExit, match="is not gnnviz's"):
        publish("--link", GRAPH)
    assert list(outside.iterdir()) == []
    for manifest, message in [
        ({"gnnviz-site": 1, "files": {"../outside/a": ""}, "results": {}}, "cannot be read"),
        ([], "cannot be read"),
        ({"gnnviz-site": 2}, "version '2'.*Upgrade gnnviz"),
    ]:
        (SITE / MANIFEST).write_text(json.dumps(manifest))
        with pytest.raises(SystemExit, match=message):
            publish("--link", GRAPH)


def test_a_site_and_a_file_of_links_of_version_1_are_built_again(publish):
    released = ROOT / "tests" / "released"
    (SITE / "views").mkdir(parents=True)
    shutil.copy(released / "site-v1.json", SITE / MANIFEST)
    for path in ("index.html", "views/old.html"):
        (SITE / path).write_bytes(b"version 1")
    assert Folder(SITE).result("0123456789abcdef01234567")["title"] == "The graph"
    assert "2 views" in publish("--links", released / "links-file-v1.toml")
    assert not (SITE / "views/old.html").exists()
    assert soup("index.html").h1.text == "Week 3"
    assert [each["data-key"] for each in soup("views/reach.html").select("[data-key]")] == [
        "model.layers"
    ]


def test_the_manuals_example_holds_a_watched_model_and_no_path_of_ours(publish, tmp_path):
    import torch

    data = gnnviz.train("karate", "mlp", epochs=0)._run.task.graph

    class Mine(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.last = torch.nn.Linear(data.feature_count, 3), torch.nn.Linear(3, 2)

        def forward(self, x, edge_index):
            return self.last(self.first(x).relu())

    watched = gnnviz.watch(Mine(), "karate")
    watched.log(loss=1.0)
    watched.save("mine.gnnviz")
    manual = (ROOT / "docs" / "publishing.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    Path("links.toml").write_text(example.replace("epochs=20", "epochs=1"), encoding="utf-8")
    arguments = ("--links", tmp_path / "links.toml", "--link", "mine.gnnviz")
    assert "3 views" in publish(*arguments)
    assert '"embedding"' in soup("views/what-my-model-learned.html").find(id="site-played").text
    assert '"watched"' in soup("views/mine-train.html").find(id="site-played").text
    assert not any(tmp_path.name.encode() in content for content in contents().values())
    for path in (path for path in contents() if path.endswith(".html")):
        for tag in soup(path).select("[href]:not([href^='#']), [src]"):
            assert (SITE / path).parent.joinpath(tag.get("href") or tag["src"]).is_file(), tag

    watched.log(loss=0.5)
    watched.save("mine.gnnviz")
    assert "2 recorded, 3 kept" in publish(*arguments)


def test_a_setting_that_changes_nothing_gets_no_slider(publish, capsys):
    publish("--link", GRAPH, "--vary", "seed", "--values", "0,1", *("--vary", "data"),
            *("--values", "karate,friends"))  # fmt: skip
    assert "'seed' changes nothing" in capsys.readouterr().err
    page = soup("views/graph.html")
    assert [each["data-key"] for each in page.select("[data-key]")] == ["data"]
    assert len(json.loads(page.find(id="site-played").text)["recordings"]) == 2


def test_a_lone_view_is_on_the_front_page_and_no_title_names_what_is_varied(publish):
    assert "Published 1 view in" in publish("--link", LINK)
    assert soup("views/train.html").h1.text == "Train › Progress: GCN on karate"
    assert soup("index.html").select(".site-showpiece")
    publish("--link", LINK, "--vary", "model", "--values", "gcn,mlp")
    assert soup("views/train.html").h1.text == "Train › Progress"


def test_an_author_hears_of_a_false_claim_and_of_lost_controls(publish, capsys):
    lesson = f"""
        version = 2
        title = "A"
        summary = "B"
        recap = "F"
        [[step]]
        title = "C"
        text = "D"
        link = "{GRAPH}&node=17"
        controls = ["data"]
        question = "E"
        answer = "before.degree"
        claims = ["before.degree == 9"]"""
    (folder := Path("lessons")).mkdir()
    (folder / "a.toml").write_text(lesson)
    assert "2 recorded" in publish("--lessons", folder)
    told = capsys.readouterr().err
    assert "step 1, claims what is not so: before.degree == 9" in told
    assert "step 1, shows controls" in told and "step 2" not in told
    (folder / "a.toml").write_text(lesson.replace('"D"', '"Other words"'))
    assert "0 recorded, 2 kept" in publish("--lessons", folder)
    assert "Other words" in soup("lessons/a.html").text


TWENTY = ",".join(map(str, range(1, 21)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"--vary seed --values {TWENTY} --vary epochs --values {TWENTY}", "20 × 20 = 400 runs"),
        ("--vary model.lyers --values 1,2", "layers"),
        ("--vary model.layers --values 1,many", "'many'"),
        ("--vary seed --values 1", "at least two"),
        ("--vary seed", "Give each --vary its --values"),
        ("--link /inspect?data=karate&view=what-if", "Make the edits in What if"),
        ("--link /graph?data=karate&view=draw", "Drawing needs the running app"),
        ("--link /train?model=gcn", "needs data="),
        ("--link /train?data=mine", "does not hold its graph"),
        ("--link /nowhere?data=karate", "Choose from: network"),
        ("--link lost.gnnviz", "no run file"),
        ("--links lost.toml", "Name a TOML file"),
        ("--lessons nowhere", "no lesson in"),
        ("--built-in nothing", "Choose from: network"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(publish, arguments, message):
    with pytest.raises(SystemExit, match=message):
        publish("--link", LINK, *arguments.split())
    assert not SITE.exists()


def test_a_picture_that_fails_is_named_and_the_others_are_kept(publish):
    with pytest.raises(SystemExit, match=r"/fixed-point\?.* failed\. GCN has no fixed point"):
        publish("--link", LINK.replace("train", "fixed-point"), "--link", GRAPH)
    assert not (SITE / "index.html").exists()
    assert "0 recorded, 1 kept" in publish("--link", GRAPH)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) ![a](//example.invalid/a.png)",
        r'$\text{<script>"}$ $\href{javascript:alert(1)}{a}$ $\color{" onload="x}{a}$ $\frac{$',
    ],
)
def test_markdown_makes_no_script_and_fetches_nothing(text):
    tags = BeautifulSoup(prose.blocks(text), "html.parser").find_all()
    assert {tag.name for tag in tags} <= {
        *["p", "a", "code", "span", "svg", "g", "symbol", "use", "path"]
    }
    attributes = [pair for tag in tags for pair in tag.attrs.items()]
    assert [k for k, v in attributes if k.startswith("on") or str(v).startswith("java")] == []
