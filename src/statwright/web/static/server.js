// Requests. The server answers a browser in HTML, which it has already escaped.

import { download, element } from "./dom.js";
import { parse } from "./morph.js";

export const NO_ANSWER = 0;
// With these, the server refuses a page that was drawn from another campaign than the open one.
export const PAGE_HEADERS = { accept: "text/html", "statwright-campaign": document.body.dataset.campaign };

// A proxy says so when the server is down or slow. The request may yet have been carried out.
const isFromGateway = (status) => status === 502 || status >= 504;

export function note(text, className = "fault") {
  return element("div", { className, role: "alert" }, text);
}

/** `route` is "GET /path". A Blob is sent as it is, and anything else as JSON. */
export async function request(route, body, more = {}) {
  const [method, path] = route.split(" ");
  const headers = { ...PAGE_HEADERS, ...more };
  if (body !== undefined && !(body instanceof Blob)) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(body);
  }
  try {
    const response = await fetch(path, { method, headers, body });
    return { ok: response.ok, status: response.status, content: await contentOf(response) };
  } catch {
    return { ok: false, status: NO_ANSWER, content: note("The server did not answer. Check that it is running, and try again.") };
  }
}

/** What to show for a response. It throws if the response is not the server's own. */
export async function contentOf(response) {
  if (isFromGateway(response.status)) throw new Error("No answer reached the proxy.");
  const fileName = response.headers.get("content-disposition")?.split("''")[1];
  if (fileName) return save(response, decodeURIComponent(fileName));
  const text = await response.text();
  return response.headers.get("content-type")?.startsWith("text/html") ? parse(text) : note(text);
}

async function save(response, fileName) {
  download(await response.blob(), fileName);
  const notices = JSON.parse(response.headers.get("statwright-notices") ?? "[]");
  return note([`Downloaded ${fileName}.`, ...notices].join("\n"), "note prose");
}

/** Runs `work` once calls pause. It is told whether a newer call has since overtaken it. */
export function latest(work, milliseconds) {
  let calls = 0;
  return (...args) => {
    const call = ++calls;
    const isStale = () => call !== calls;
    setTimeout(() => isStale() || work(isStale, ...args), milliseconds);
  };
}
