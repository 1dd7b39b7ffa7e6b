"""The operations on files to import."""

from statwright.service.files.imports import Imports

__all__ = ["Imports"]
