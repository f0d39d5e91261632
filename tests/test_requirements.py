import ast
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def by_name(lines):
    requirements = [Requirement(line) for line in lines if line and not line.startswith("#")]
    return {canonicalize_name(entry.name): entry.specifier for entry in requirements}


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_dependency_is_pinned_within_its_range():
    ranges = by_name(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"])
    pins = by_name((ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines())
    assert pins.keys() == ranges.keys()
    for name, (pin,) in pins.items():
        assert pin.operator == "==", name
        assert pin.version in ranges[name], name


def undeclared(patterns, extras):
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    imported = {package for file in files for package in imported_packages(file)}
    optional = [line for extra in extras for line in PROJECT["optional-dependencies"][extra]]
    declared = by_name(PROJECT["dependencies"] + optional)
    provided = {
        package
        for package, distributions in packages_distributions().items()
        if declared.keys() & map(canonicalize_name, distributions)
    }
    assert "numpy" in imported
    return imported - provided - sys.stdlib_module_names - {"gnnviz"}


def test_the_product_imports_only_what_users_install():
    product = ["*.py", "pages/**/*.py", "gnnviz/**/*.py"]
    assert undeclared(product, ["vectors", "cluster", "molecules"]) == set()


def test_the_tests_and_scripts_import_only_what_developers_install():
    folders = {"tests", "benchmarks", "docs"}
    assert undeclared([f"{folder}/**/*.py" for folder in folders], ["dev"]) <= folders


def test_no_newer_streamlit_is_allowed_than_the_tested_one():
    """The app relies on its internals, which change from one minor version to the next."""
    allowed, tested = by_name(PROJECT["dependencies"])["streamlit"], Version(version("streamlit"))
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed
