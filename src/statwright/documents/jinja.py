"""How this package's HTML files are filled in. Jinja is slow to load, so import this late."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def html_templates(folder: str) -> Environment:
    """The templates in one of this package's folders. They escape all the text they are given."""
    return Environment(
        loader=PackageLoader("statwright.documents", folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
