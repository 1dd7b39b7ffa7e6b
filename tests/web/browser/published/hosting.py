"""A static host on loopback, and stand-ins that let a test written for a server use a site."""

from base64 import b64decode, b64encode
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import expect

import statwright as sw
from tests.web.conftest import Table

_STORE = """
const { own } = JSON.parse(document.documentElement.dataset.site);
const { load, save } = await import(new URL(`${own}/shell/store.js`, location));
const files = await load(new Map()), name = "default.campaign";
"""
_READ = f"async () => {{ {_STORE} return files.get(name)?.bytes.toBase64() ?? ''; }}"
_WRITE = f"""async (text) => {{ {_STORE}
  const bytes = Uint8Array.fromBase64(text);
  const file = {{ name, bytes, size: bytes.length, time: Date.now(), stamp: crypto.randomUUID() }};
  return save(files, new Map(files).set(name, file));
}}"""


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        """As some hosts do, it drops `.html` from an address by a redirect."""
        if not self.path.endswith(".html"):
            self.path += ".html" * Path(f"{self.translate_path(self.path)}.html").is_file()
            return super().do_GET()
        self.send_response(HTTPStatus.PERMANENT_REDIRECT)
        self.send_header("location", self.path.removesuffix(".html").removesuffix("index"))
        return self.end_headers()

    def log_message(self, *_):
        pass


class Host:
    def __init__(self, folder):
        self.folder = folder
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self._server.handle_error = lambda *_: None
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Framed:
    """A tab, in which to look for things inside the frame that shows the app's page."""

    def __init__(self, tab):
        self.tab, self._frame = tab, tab.frame_locator("iframe#page")

    def __getattr__(self, name):
        return getattr(self._frame if name.startswith(("locator", "get_by")) else self.tab, name)

    def goto(self, url):
        with self.expect_navigation():
            self.tab.goto(url)

    def reload(self):
        self.tab.reload()
        self.wait_for_page()

    def wait_for_page(self):
        self.tab.locator("iframe#page").wait_for(timeout=120_000)

    @contextmanager
    def expect_navigation(self):
        self.tab.evaluate("document.querySelector('iframe#page')?.classList.add('left')")
        yield
        expect(self.tab.locator("iframe#page:not(.left)")).to_be_attached(timeout=120_000)

    def evaluate(self, *script):
        return self._document().evaluate(*script)

    def wait_for_function(self, script):
        return self._document().wait_for_function(script)

    def wait_until_kept(self):
        html = self.tab.locator("html")
        expect(html).to_have_attribute("data-offline", "ready", timeout=120_000)

    def request(self, method, path, body=None):
        """The status and the text of the answer."""
        script = """async ([path, options]) => {
          const response = await shell.request(path, options);
          return [response.status, await response.text()];
        }"""
        options = {"method": method, "body": body, "headers": {"content-type": "application/json"}}
        return tuple(self.tab.evaluate(script, [path, options]))

    def _document(self):
        return self.tab.locator("iframe#page").element_handle().content_frame()


class StoredCampaign:
    """The library's handle on the campaign in a browser's storage. Each call copies the file."""

    def __init__(self, path, tab):
        self._path, self._tab = path, tab

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            self._path.write_bytes(before := b64decode(self._tab.evaluate(_READ)))
            with sw.Campaign(self._path) as campaign:
                result = getattr(campaign, name)(*arguments, **keywords)
            if (after := self._path.read_bytes()) != before:
                assert self._tab.evaluate(_WRITE, b64encode(after).decode())
            return result

        return call

    def __getitem__(self, name):
        return self.get(name)


class PublishedTable(Table):
    def __init__(self, url, path, tab):
        # This tab reaches the storage, and does not start Python.
        tab.route("**/shell/main.js", lambda route: route.fulfill(content_type="text/javascript"))
        tab.goto(url)
        self.address, self.campaign = f"{url}#", StoredCampaign(path, tab)
