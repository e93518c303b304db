"""The examples in the manual and in the docstrings run, and the stubs match the extension."""

import ast
import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import performative as pf


def test_the_manual(root, monkeypatch):
    page = root / "docs/python.md"
    # A blank line ends an example's output, where the page has a fence.
    text = re.sub(r"(?m)^```.*$", "", page.read_text(encoding="utf-8"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    monkeypatch.chdir(root)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(examples)
    assert (failed, attempted) == (0, text.count(">>> "))


@pytest.mark.parametrize("name", ["", *(f".{m.name}" for m in pkgutil.iter_modules(pf.__path__))])
def test_the_docstrings(name):
    module = importlib.import_module(f"performative{name}")
    assert doctest.testmod(module).failed == 0


def test_everything_public_has_a_docstring():
    for module in (pf, pf.loss, pf.dask):
        assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []


def test_the_stub_lists_what_the_extension_has():
    def names(body):
        return {getattr(node, "name", None) or node.target.id: node for node in body}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(pf.__file__).with_name("_native.pyi").read_text())
    declared = names(
        n for n in stub.body if not isinstance(n, ast.Import | ast.ImportFrom | ast.Expr)
    )
    assert public(declared) == public(dir(pf._native))
    for name, node in declared.items():
        if isinstance(node, ast.ClassDef):
            assert public(names(node.body)) == public(dir(getattr(pf._native, name)))
        elif isinstance(node, ast.FunctionDef):
            parameters = inspect.signature(getattr(pf._native, name)).parameters
            assert [argument.arg for argument in node.args.args] == list(parameters)
