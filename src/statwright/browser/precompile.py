"""Compile the templates and the bundled games while a site is built, to spare every visit that."""

from pathlib import Path

from jinja2 import FileSystemBytecodeCache

from statwright.authoring import load
from statwright.rules.load.layers import bundled_ids
from statwright.web import responses

_TEMPLATES = Path(__file__).with_name("compiled")


def use_compiled_templates() -> None:
    responses.compiled_templates = FileSystemBytecodeCache(str(_TEMPLATES))


def precompile() -> None:
    _TEMPLATES.mkdir()
    use_compiled_templates()
    templates = responses.jinja_environment()
    for name in templates.list_templates():
        templates.get_template(name)
    for ruleset_id in bundled_ids():
        load.bundled(ruleset_id).ruleset.rules(())
