// Show each of the app's pages in a new frame, and keep its address after the `#`.

import { pathOf, request } from "./requests.js";
import { listen } from "./status.js";

// A browser lists several types when it follows a link, and the app goes by that.
const NAVIGATING = { accept: "text/html,*/*" };

let visits = 0;
let newest = null;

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
  await show(html);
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

async function show(html) {
  const old = document.getElementById("page");
  if (old) old.inert = true;
  const frame = (newest = Object.assign(document.createElement("iframe"), { title: "Statwright" }));
  // Only a frame with a real address gets its scripts through the service worker in every browser.
  frame.src = new URL("blank.html", import.meta.url);
  await loaded(frame, () => document.body.append(frame));
  if (!frame.contentDocument) throw new Error("The app shows its pages in a frame, which this host forbids or could not send.");
  frame.contentDocument.open().write(html);
  await loaded(frame.contentWindow, () => frame.contentDocument.close());
  if (frame !== newest) return frame.remove();
  document.getElementById("page")?.remove();
  frame.id = "page";
  frame.contentWindow.focus();
  document.title = frame.contentDocument.title || document.title;
  frame.contentDocument.getElementById(current().hash.slice(1))?.scrollIntoView();
}

/** Resolves after the event, since a document that is opened during it never fires another. */
function loaded(target, begin) {
  return new Promise((resolve) => {
    target.addEventListener("load", () => setTimeout(resolve), { once: true });
    begin();
  });
}

function save(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

addEventListener("popstate", showAddress);
