"""Hugin's NET language, which SamIam, UnBBayes and others write too, and its object-oriented form .oobn."""

from pgmstudio.formats.hugin.reader import read
from pgmstudio.formats.hugin.syntax import SIGNATURE
from pgmstudio.formats.hugin.writer import write, write_class

__all__ = ["SIGNATURE", "read", "write", "write_class"]
