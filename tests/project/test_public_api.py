"""`help()` and an editor are enough to use the package."""

import importlib
import inspect

import pytest

from webseam import AsyncWeb, Web

MODULES = ["webseam", "webseam.cli", "webseam.mcp", "webseam.pages"]
MODULES += ["webseam.server", "webseam.testing", "webseam.tools"]
SHARED_METHODS = [
    name for name in vars(Web) if name in vars(AsyncWeb) and not name.startswith("_")
]


def public_classes_and_functions():
    for module_name in MODULES:
        module = importlib.import_module(module_name)
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value) or inspect.isfunction(value):
                yield name, value
            if inspect.isclass(value):
                yield from public_methods(value)


def public_methods(owner):
    for name, member in vars(owner).items():
        is_code = inspect.isfunction(member) or isinstance(member, property)
        if is_code and not name.startswith("_"):
            yield f"{owner.__name__}.{name}", member


def test_everything_public_has_a_docstring():
    public = dict(public_classes_and_functions())
    assert "Web.search" in public
    assert [name for name, value in public.items() if not value.__doc__] == []


@pytest.mark.parametrize("name", SHARED_METHODS)
def test_web_and_async_web_spell_out_and_explain_the_same_arguments(name):
    blocking = getattr(Web, name)
    awaited = getattr(AsyncWeb, name)
    assert inspect.signature(blocking) == inspect.signature(awaited)
    assert blocking.__doc__ == awaited.__doc__

    _self, *parameters = inspect.signature(blocking).parameters.values()
    for parameter in parameters:
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.name in blocking.__doc__
