"""Run Typst. Call this in a process of its own.

Typst keeps the layout of its last several documents, at many megabytes a sheet, and cannot be
told to let go. The end of a process is what gives that memory back.
"""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Each function imports it, so that the parent can name the job without loading Typst.
if TYPE_CHECKING:
    import typst

_TEMPLATES = Path(__file__).parent / "templates"
_PIXELS_AN_INCH = 144
_UNDISPLAYABLE = re.compile('the text `"(.+?)"` could not be displayed')


def typeset(
    template: str,
    batches: list[str],
    settings: dict[str, str],
    system_fonts: bool,
    progress: Callable[[float], None],
) -> tuple[bytes, list[str]]:
    """The file, and the letters that no font has."""
    import typst

    fonts, files = typst.Fonts(include_system_fonts=system_fonts), []
    for batch in batches:
        files.append(_compile(template, {"pages": batch, **settings}, fonts))
        progress(len(files) / len(batches))
    return _merge_pdfs(files, settings["title"]), _missing_glyphs("".join(batches), fonts)


def png_of(svg: str, progress: Callable[[float], None]) -> bytes:
    import typst

    return _compile("picture.typ", {"svg": svg}, typst.Fonts(), format="png", ppi=_PIXELS_AN_INCH)


def _merge_pdfs(files: list[bytes], title: str) -> bytes:
    if len(files) == 1:
        return files[0]
    from pypdf import PdfWriter

    writer, whole = PdfWriter(), io.BytesIO()
    for file in files:
        writer.append(io.BytesIO(file))
    writer.add_metadata({"/Title": title})
    writer.write(whole)
    return whole.getvalue()


def _missing_glyphs(text: str, fonts: "typst.Fonts") -> list[str]:
    """Typst prints a box without a word, except under PDF/A. So each letter is tried there."""
    import typst

    letters = [each for each in dict.fromkeys(text) if not each.isascii()]
    try:
        _compile("glyphs.typ", {"letters": "".join(letters)}, fonts, pdf_standards=["a-2b"])
    except typst.TypstError as error:
        quoted = _UNDISPLAYABLE.findall(error.diagnostic)
        return [each for each in letters if each in quoted or f"\\u{{{ord(each):x}}}" in quoted]
    return []


def _compile(template: str, inputs: dict[str, str], fonts: "typst.Fonts", **settings: Any) -> bytes:
    import typst

    file: bytes = typst.compile(
        _TEMPLATES / template,
        root=_TEMPLATES,
        font_paths=fonts,
        sys_inputs=inputs,
        pdf_tags=False,
        **settings,
    )
    return file
