"""Turn results into responses. Templates escape everything, so users' text stays text."""

import json
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from functools import cache, partial
from tempfile import TemporaryFile
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from fastapi import Response
from fastapi.responses import StreamingResponse
from markupsafe import Markup
from starlette.types import Receive, Scope, Send

from statwright.dice import percent
from statwright.documents.export_formats import MEDIA_TYPES
from statwright.language.syntax.tree import Number
from statwright.language.values import plain, show_signed, show_value
from statwright.phrases import abbreviate_names, plural
from statwright.rules.model.inputs import describe_range, title
from statwright.service.sharing import offers
from statwright.threads import in_thread
from statwright.web.forms import check_fields, fields
from statwright.web.forms.refusals import word_refusal
from statwright.web.web_user import WebUser

_PIECE_BYTES = 1 << 20
_MEDIA_TYPES = MEDIA_TYPES | {
    "campaign": "application/vnd.sqlite3",
    "png": "image/png",
    "svg": "image/svg+xml",
    "toml": "application/toml",
    "zip": "application/zip",
}
# Each file of macros can use those before it.
_MACROS = (
    "forms",
    "ui",
    "panels",
    "explanation",
    "history",
    "rulesets",
    "entries",
    "verdicts",
    "prospects",
    "fights",
)
# A published site has these.
compiled_templates: jinja2.BytecodeCache | None = None


def render(template: str, user: WebUser, status: int = 200, /, **context: Any) -> Response:
    text = jinja_environment().get_template(template).render(context, user=user)
    return _html_response(text, status)


def result_block(handler: Callable[..., Any]) -> str | None:
    blocks = jinja_environment().get_template("results.html").blocks
    names = handler.__name__, getattr(handler.__annotations__["return"], "__name__", "")
    return next((name for name in names if name in blocks), None)


def render_result(block: str, user: WebUser, result: Any, status: int = 200) -> Response:
    return render_block("results.html", block, user, status, result=result)


def render_block(name: str, block: str, user: WebUser, status: int, /, **context: Any) -> Response:
    template = jinja_environment().get_template(name)
    parts = template.blocks[block](template.new_context({"user": user, **context}))
    return _html_response("".join(parts), status)


def json_response(result: Any, status: int = 200) -> Response:
    return Response(json.dumps(plain(result)), status, media_type="application/json")


def download(data: bytes, file_name: str) -> Response:
    return Response(data, headers=_attachment_headers(file_name))


class ClosingStream(StreamingResponse):
    """Sends pieces that may be slow to come, and calls `close` however that ends."""

    def __init__(self, pieces: Iterator[bytes], close: Callable[[], None], **more: Any) -> None:
        async def run_in_thread() -> AsyncIterator[bytes]:
            while piece := await in_thread(lambda: next(pieces, b"")):
                yield piece

        super().__init__(run_in_thread(), **more)
        self._close = close

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._close()


class SpooledDownload(ClosingStream):
    """Written out first, so that a refusal near the end is a message and not half a file.

    The file that holds it has no name, and is closed however the download ends.
    """

    def __init__(self, pieces: Iterable[bytes], file_name: str) -> None:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(TemporaryFile())
            file.writelines(pieces)
            on_failure.pop_all()
        headers = _attachment_headers(file_name) | {"content-length": str(file.tell())}
        file.seek(0)
        written = iter(partial(file.read, _PIECE_BYTES), b"")
        super().__init__(written, file.close, headers=headers)


def _attachment_headers(file_name: str) -> dict[str, str]:
    return {
        "content-type": _MEDIA_TYPES[file_name.rpartition(".")[2]],
        "content-disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}",
    }


def url_with_query(path: str, **query: Any) -> str:
    given = {key: value for key, value in query.items() if value not in (None, "", [])}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def _html_response(text: str, status: int) -> Response:
    return Response(text.encode(errors="replace"), status, media_type="text/html")


def _percent_of(part: Number, whole: Number) -> float:
    """As a percentage from 0 to 100, for the length of a bar or the place of a point."""
    return round(100 * float(Fraction(min(whole, max(0, part))) / whole), 2) if whole > 0 else 0


def _brief_percent(chance: Fraction) -> str:
    return percent(chance).replace(".00%", "%")


def _two_decimals(number: Number | float) -> str:
    return f"{float(number):,.2f}"


def _qr_code(url: str) -> Markup:
    import segno

    return Markup(segno.make(url).svg_inline(omitsize=True, light="#fff", title="QR code"))


@cache
def jinja_environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("statwright.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=compiled_templates,
    )
    templates.filters |= {
        "value": show_value,
        "signed": show_signed,
        "percent": percent,
        "brief_percent": _brief_percent,
        "decimal": _two_decimals,
        "tenths": lambda number: f"{float(number):,.1f}".removesuffix(".0"),
        "thousands": "{:,}".format,
        "plural": plural,
        "abbreviated": abbreviate_names,
        "label": title,
        "qr_code": _qr_code,
        "plain": plain,
        "refusal": word_refusal,
    }
    templates.globals |= {
        "url_with_query": url_with_query,
        "percent_of": _percent_of,
        "span": describe_range,
        "fields": fields,
        "check_fields": check_fields,
        "offers": offers,
    }
    for macros in _MACROS:
        templates.globals[macros] = templates.get_template(f"macros/{macros}.html").module
    return templates
