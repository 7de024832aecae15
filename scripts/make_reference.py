"""Writes the reference pages from the signatures, docstrings and options themselves."""

import inspect
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import pgmstudio as pgm
from pgmstudio import cli

DOCS = Path(__file__).parent.parent / "docs"


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _call(name: str, function: object) -> str:
    assert callable(function)
    words: list[str] = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        is_plain = isinstance(each.default, str | int | float | tuple | None) or each.default is each.empty
        words.append(str(each.replace(annotation=each.empty)) if is_plain else f"{each.name}=…")
    return f"{name}({', '.join(words)})"


def _rows(module: ModuleType, are_classes: bool) -> Iterator[str]:
    for name in module.__all__:
        value = getattr(module, name)
        if callable(value) and inspect.isclass(value) == are_classes:
            summary = (value.__doc__ or "").partition("\n\n")[0]
            summary = "" if summary.startswith(f"{name}(") else summary  # what a dataclass says of itself
            yield f"| `{_cell(name if are_classes else _call(name, value))}` | {_cell(summary)} |"


def python_page() -> Iterator[str]:
    yield "# Python reference\n\nEvery public name. [Python](python.md) explains their use; `help()` says more."
    parts = ("Functions", pgm, False), ("Classes and errors", pgm, True), ("Edits, in `pgm.edits`", pgm.edits, False)
    for title, module, are_classes in parts:
        yield f"\n## {title}\n\n| Name | Notes |\n|---|---|"
        yield from _rows(module, are_classes)


def command_page() -> Iterator[str]:
    yield "# Command-line reference\n\nEvery option. [Command line](command-line.md) has examples."
    (commands,) = (action.choices for action in cli.parser_for()._actions if isinstance(action.choices, dict))
    for name, parser in commands.items():
        yield f"\n## {name}\n\n{parser.description}"
        if rows := list(_options(parser)):
            yield from ("\n| Argument | Meaning |\n|---|---|", *rows)


def _options(parser: ArgumentParser) -> Iterator[str]:
    for action in parser._actions:
        if action.dest != "help" and action.help != SUPPRESS:
            value = action.metavar or ("|".join(map(str, action.choices)) if action.choices else action.dest.upper())
            usage = f"{', '.join(action.option_strings)} {'' if action.nargs == 0 else value}"
            yield f"| `{_cell(usage)}` | {_cell((action.help or '') % vars(action))} |"


PAGES = {"reference-python.md": python_page, "reference-command-line.md": command_page}


def text_of(page: str) -> str:
    return "\n".join(PAGES[page]()) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(text_of(page), encoding="utf-8")
