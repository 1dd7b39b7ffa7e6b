// Show each of the app's pages in a new frame, and keep its address after the `#`.

import { pathOf, request } from "./requests.js";
import { listen } from "./status.js";

// A browser lists several types when it follows a link, and the app goes by that.
const NAVIGATING = { accept: "text/html,*/*" };

let visits = 0;

const addressOf = (url) => `#${pathOf(new URL(url, location.origin))}${new URL(url, location.origin).hash}`;
// Whatever follows the `#`, it names one of the app's own pages.
const current = () => new URL(`${location.origin}/${location.hash.replace(/^#?[/\\]*/, "")}`);

/** What a page's scripts can ask of the shell. */
export const shell = {
  request,
  listen,
  go,
  current,
  linkTo: (url) => new URL(addressOf(url), location.href).href,
  rename: (url) => history.replaceState(null, "", addressOf(url)),
};

export const showAddress = () => go(current(), "replaceState");

/** A file is downloaded, and the page stays. */
export async function go(url, record = "pushState") {
  const visit = ++visits;
  const response = await request(url, { headers: NAVIGATING });
  const fileName = response.headers.get("content-disposition")?.split("''")[1];
  if (fileName && document.getElementById("page")) return save(await response.blob(), decodeURIComponent(fileName));
  if (fileName) return go("/", record);
  const html = await pageOf(response);
  if (visit !== visits || !mayLeave()) return;
  const address = addressOf(response.redirected ? response.url : url);
  history[address === location.hash ? "replaceState" : record](null, "", address);
  await show(html, visit);
}

async function pageOf(response) {
  const text = await response.text();
  if (response.headers.get("content-type")?.startsWith("text/html")) return text;
  return Object.assign(document.createElement("p"), { textContent: text }).outerHTML;
}

/** A frame that is taken away is not asked, as it would be if it were left. */
function mayLeave() {
  const page = document.getElementById("page")?.contentWindow;
  return page?.dispatchEvent(new Event("beforeunload", { cancelable: true })) !== false || confirm("Leave this page, and lose what you typed?");
}

async function show(html, visit) {
  const old = document.getElementById("page");
  if (old) old.inert = true;
  const frame = Object.assign(document.createElement("iframe"), { srcdoc: html, title: "Statwright" });
  await new Promise((resolve) => {
    frame.onload = resolve;
    document.body.append(frame);
  });
  if (visit !== visits) return frame.remove();
  document.getElementById("page")?.remove();
  frame.id = "page";
  frame.contentWindow.focus();
  document.title = frame.contentDocument.title || document.title;
  frame.contentDocument.getElementById(current().hash.slice(1))?.scrollIntoView();
}

function save(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

addEventListener("popstate", showAddress);
