"""A designer's own passages, which are Markdown: headings, paragraphs, lists and emphasis."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from statwright.views.rulebook.model import Item, Section, emphasis, strong, without_marks

_MARKDOWN = MarkdownIt("zero").enable(["heading", "list", "emphasis", "escape", "newline"])


def passage(text: str) -> list[Section]:
    sections = [Section("", [])]
    for node in SyntaxTreeNode(_MARKDOWN.parse(text)).children:
        if node.type == "heading":
            sections.append(Section(without_marks(_text(node)), []))
        else:
            sections[-1].blocks.append(_item(node))
    return sections


def _item(node: SyntaxTreeNode) -> Item:
    if node.type.endswith("_list"):
        return Item("", tuple(_entries(node)), node.type == "ordered_list")
    return Item(_text(node))


def _entries(node: SyntaxTreeNode) -> Iterator[Item]:
    for entry in node.children:
        parts = list(map(_item, entry.children))
        inner = tuple(each for part in parts for each in part.children)
        yield Item(" ".join(p.text for p in parts if p.text), inner, any(p.ordered for p in parts))


def _text(node: SyntaxTreeNode) -> str:
    if node.type.endswith("break"):
        return " "
    text = (
        "".join(map(_text, node.children)) if node.children else node.content if node.token else ""
    )
    return {"em": emphasis, "strong": strong}.get(node.type, str)(text)
