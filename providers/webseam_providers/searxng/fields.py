"""Lenient types for a reply's fields, whose shapes differ from engine to engine."""

from typing import Annotated

from pydantic import BeforeValidator


def read_text(value: object) -> str | None:
    """Return text or a number as text, and None for a blank or any other value."""
    if isinstance(value, str):
        return value if value.strip() else None
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if is_number else None


def read_texts(value: object) -> tuple[str, ...]:
    """Return the texts in a list. A single text counts as a list of one."""
    items = value if isinstance(value, list) else [value]
    return tuple(filter(None, map(read_text, items)))


def describe(value: object) -> str:
    """Write any JSON value as plain text, such as `port: Dover; high: 06:12`."""
    if isinstance(value, dict):
        texts = {name: describe(item) for name, item in value.items()}
        return "; ".join(f"{name}: {text}" for name, text in texts.items() if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(describe, value)))
    return "" if value is None else str(value).strip()


Text = Annotated[str | None, BeforeValidator(read_text)]
Texts = Annotated[tuple[str, ...], BeforeValidator(read_texts)]
