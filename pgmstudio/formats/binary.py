"""The binary files of Hugin and Netica, which only those programs read."""

import re

from pgmstudio.model.errors import FileError

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def refuse_binary(data: bytes, name: str) -> None:
    _refuse_netica(data, name)
    _refuse_hugin(data, name)


def _refuse_netica(data: bytes, name: str) -> None:
    """The format is not published, so a binary file with its extension counts too, however it starts."""
    is_so_named = name.lower().endswith(".neta") and b"\0" in data and b"b\0n\0e\0t" not in data  # not UTF-16
    if data.startswith(b".neta") or is_so_named:
        raise FileError(
            f"{name}: This is Netica's binary format, which only Netica reads. Open it there, choose "
            "File > Save As, and save it as text, with the extension .dne."
        )


def _refuse_hugin(data: bytes, name: str) -> None:
    """Bytes that are no text, and that name Hugin at their start or, since encryption hides that, by extension."""
    start = data[:1024]
    is_binary = re.search(rb"[\x00-\x08]", start) and not start.startswith(_UTF16_MARKS)
    if is_binary and (re.search(rb"(?i)hugin|\Ahkb", start[:64]) or re.search(r"(?i)\.hkb(\.gz)?$", name)):
        raise FileError(
            f"{name}: This is a binary Hugin knowledge base, perhaps encrypted, which only Hugin can read. "
            "Open it there, choose File > Save As with the type Net file (.net or .oobn), and open that file here."
        )
