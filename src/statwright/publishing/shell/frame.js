// Runs in the frame. Each of a page's scripts imports these names in place of the browser's own.

export const { shell } = parent;

// A page that is being replaced keeps its own address, and no longer moves the shell's.
let address = shell.current();
const resolve = (url) => new URL(url, address);

export async function fetch(url, options) {
  return shell.request(resolve(url), options);
}

export const history = {
  replaceState(_state, _title, url) {
    if (shell.current().href === address.href) shell.rename(resolve(url));
    address = resolve(url);
  },
};

export const location = {
  get href() { return address.href; },
  get pathname() { return address.pathname; },
  get search() { return address.search; },
  assign: (url) => shell.go(resolve(url)),
  replace: (url) => shell.go(resolve(url), "replaceState"),
  reload: () => shell.go(address, "replaceState"),
};

/** The page of the app that a link leads to, if it does. */
function destination(link) {
  const href = link.getAttribute("href");
  if (href.startsWith(shell.linkTo("/"))) return href.slice(shell.linkTo("/").length - 1);
  return /^[/?]/.test(href) ? resolve(href) : null;
}

// A link gets its real address just before it could be copied, or opened in another tab.
for (const kind of ["contextmenu", "auxclick", "dragstart", "click"]) {
  addEventListener(kind, (event) => {
    const link = event.target.closest?.("a[href]");
    if (!link || event.defaultPrevented) return;
    const url = destination(link);
    const isHere = kind === "click" && !(link.target || event.ctrlKey || event.metaKey || event.shiftKey);
    if (link.getAttribute("href").startsWith("#") && isHere) {
      event.preventDefault();
      const part = document.getElementById(link.getAttribute("href").slice(1));
      part?.scrollIntoView();
      part?.focus();
    } else if (url && isHere) {
      event.preventDefault();
      location.assign(url);
    } else if (url) link.href = shell.linkTo(url);
  });
}
