"""What a release offered stays. Add to released/surface.txt, and never take from it."""

import inspect
import json
import re
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import gnnviz
from gnnviz import cli, datasets, link
from gnnviz.cli.parser import Parser
from gnnviz.figures.tabs import TABS
from gnnviz.folders import APP
from gnnviz.lessons.files import lessons
from gnnviz.lessons.measures import Measures
from gnnviz.library.views import VIEWS
from gnnviz.library.watching import Watched
from gnnviz.models import MODELS
from gnnviz.serving.limits import Limits
from gnnviz.training.experiment import Training

LISTED = Path(__file__).parent / "released" / "surface.txt"


def printed(*arguments):
    with redirect_stdout(out := StringIO()):
        cli.main(list(map(str, arguments)))
    return out.getvalue()


def library():
    for name in gnnviz.__all__:
        yield f"name {name}"
        if inspect.isfunction(function := getattr(gnnviz, name)):
            arguments = enumerate(inspect.signature(function).parameters.values())
            for place, argument in arguments:
                by_place = argument.kind is argument.POSITIONAL_OR_KEYWORD
                yield f"argument {name} {argument.name}" + f" {place}" * by_place
    result = gnnviz.train("karate", "gcn", epochs=1)
    yield from (f"result {name}" for name in dir(result) if name[0] != "_")
    yield from (f"watched {name}" for name in {*dir(Watched)} - {*dir(result)} if name[0] != "_")
    yield from (f"figure {name}" for name in dir(result.show("training")) if name[0] != "_")
    for name, view in VIEWS.items():
        yield from (f"view {name} {option}" for option in ["", *view.options])
    report = gnnviz.diagnose(lambda z: z / 2, result.predictions * 1.0)
    documented = (APP / "docs" / "debugger.md").read_text(encoding="utf-8")
    yield from (f"report {name}" for name in dir(report) if re.search(rf"`{name}[`(]", documented))
    yield from (f"json report {key}" for key in report.to_dict())


def command():
    for name, configure, _ in [("gnnviz", cli._configure, ""), *cli._COMMANDS]:
        configure(parser := Parser(configure))
        yield from (f"flag {name} {flag}" for a in parser._actions for flag in a.option_strings)
    train = ("train", "--model", "gcn", "--epochs", 1, "--json", "--data")
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "a.csv").write_text("a,b\nb,c\n")
        outputs = {
            "list": printed("list", "--json"),
            "check": printed("check", APP / "examples" / "my_model.py", "--json"),
            "info": printed("info", file, "--json"),
            "train": printed(*train, "karate"),
            "links": printed(*train, "karate", "--task", "links"),
            "folds": printed(*train, "toy-bond-count", "--cross-validate"),
        }
        out = Path(folder) / "b.csv"
        printed("sweep", *train[1:5], "--data", "karate", "--seeds", 1, "--jobs", 1, "--out", out)
        columns = out.read_text(encoding="utf-8-sig").splitlines()[0].split(",")
    yield from (f"csv sweep {column}" for column in columns)
    for name, text in outputs.items():
        for key, value in json.loads(text).items():
            yield f"json {name} {key}"
            inner = value[0] if key in ("models", "datasets") else value
            if key in ("test", "models", "datasets"):
                yield from (f"json {name} {key}.{own}" for own in inner)


def declared(kind, params):
    for name, param in params.items():
        yield f"{kind} {name}"
        yield from (f"{kind} {name} {choice}" for choice in param.choices)


def app():
    source = (APP / "app.py").read_text(encoding="utf-8")
    pages = re.findall(r'"pages/(\w+)\.py"(?:.*url_path="(.*)")?', source)
    yield from (f"page {path or file}" for file, path in pages)
    yield from (f"link {key}" for key in link.KEYS)
    yield from declared("link", link.PARAMS | Training.params())
    yield from (f"link hide {name}" for name in link.HIDEABLE)
    yield from (f"link view {page} {name}" for page, tabs in TABS.items() for name in tabs)
    yield from (f"data {name}" for name in datasets.DATASETS)
    for name, spec in MODELS.items():
        yield from declared(f"model {name}", spec.params())
    yield from declared("limit", Limits.params())
    yield from (f"lesson {name}" for name in lessons()[0])
    yield from (f"measure {name}" for name in vars(Measures) if name[0] != "_")


@cache
def offered():
    return {line.strip() for part in (library, command, app) for line in part()}


def test_nothing_that_was_offered_is_gone():
    assert sorted(set(LISTED.read_text(encoding="utf-8").splitlines()) - offered()) == []


def test_all_that_is_offered_is_listed():
    assert sorted(offered() - set(LISTED.read_text(encoding="utf-8").splitlines())) == []


def test_the_manual_has_every_name_and_flag():
    manual = "".join(page.read_text(encoding="utf-8") for page in APP.glob("docs/*.md"))
    settings = {f"--{name.replace('_', '-')}" for name in Training.params()} | {"-h", "--help"}
    kinds = ("name", "flag", "result", "watched", "figure", "view")
    words = {line.split()[-1] for line in offered() if line.startswith(kinds)}
    assert sorted(w for w in words - settings if w.replace("--no-", "--") not in manual) == []
