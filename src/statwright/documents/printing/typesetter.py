"""Run Typst. This is a program of its own, which reads a line of JSON and writes a PDF.

Typst keeps the layout of its last several documents, at many megabytes a sheet, and cannot be
told to let go. The end of a process is what gives that memory back.
"""

import io
import json
import os
import re
import sys
import threading
from pathlib import Path
from typing import Any

import typst

_TEMPLATES = Path(__file__).parent / "templates"
_UNDISPLAYABLE = re.compile('the text `"(.+?)"` could not be displayed')


def main() -> None:
    """The output is a line of JSON that lists the letters which no font has, and then the file."""
    job = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_the_caller, daemon=True).start()
    fonts = typst.Fonts(**job["fonts"])
    files = [
        _compile(job["template"], {"pages": batch, **job["settings"]}, fonts)
        for batch in job["batches"]
    ]
    missing = json.dumps(_missing_glyphs("".join(job["batches"]), fonts))
    sys.stdout.buffer.write(f"{missing}\n".encode() + _joined(files, job["settings"]["title"]))


def _end_with_the_caller() -> None:
    """The input closes when the process that wants the file has gone, however it went."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _joined(files: list[bytes], title: str) -> bytes:
    if len(files) == 1:
        return files[0]
    from pypdf import PdfWriter

    writer, whole = PdfWriter(), io.BytesIO()
    for file in files:
        writer.append(io.BytesIO(file))
    writer.add_metadata({"/Title": title})
    writer.write(whole)
    return whole.getvalue()


def _missing_glyphs(text: str, fonts: typst.Fonts) -> list[str]:
    """Typst prints a box without a word, except under PDF/A. So each letter is tried there."""
    letters = [each for each in dict.fromkeys(text) if not each.isascii()]
    try:
        _compile("glyphs.typ", {"letters": "".join(letters)}, fonts, pdf_standards=["a-2b"])
    except typst.TypstError as error:
        quoted = _UNDISPLAYABLE.findall(error.diagnostic)
        return [each for each in letters if each in quoted or f"\\u{{{ord(each):x}}}" in quoted]
    return []


def _compile(template: str, inputs: dict[str, str], fonts: typst.Fonts, **settings: Any) -> bytes:
    pdf: bytes = typst.compile(
        _TEMPLATES / template,
        root=_TEMPLATES,
        font_paths=fonts,
        sys_inputs=inputs,
        pdf_tags=False,
        **settings,
    )
    return pdf


if __name__ == "__main__":
    main()
