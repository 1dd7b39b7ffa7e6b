"""Follow every link and open every dialog, as a visitor could."""

import re
from html.parser import HTMLParser

HTML = {"accept": "text/html"}
# What a browser accepts when it follows a link.
NAVIGATING = {"accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def targets(self):
        for tag, attrs in self.elements:
            path = attrs.get("data-dialog") or (attrs.get("href", "") if tag == "a" else "")
            is_page = path.startswith("/") and not path.startswith("/api/")
            if is_page and "data-ticked" not in attrs:
                yield path


def crawl(client, start="/", skip=lambda path: False):
    """The text of each page and dialog, by address."""
    found, pending = {}, [start]
    while pending:
        if (path := pending.pop()) not in found and not skip(path):
            response = client.get(path, headers=HTML, follow_redirects=True)
            assert response.status_code == 200, (path, response.text)
            found[path] = response.text
            pending += Page(response.text).targets()
    return found


def agreeing(*questions, choice=0):
    """The headers with which a browser sends a request again, with a button pressed for each."""
    buttons = (re.findall('<button value="(.*?)"', each.text)[choice] for each in questions)
    return HTML | {"statwright-answers": " ".join(buttons)}
