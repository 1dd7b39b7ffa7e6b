// A `fetch` that Python answers.

import { Python } from "./python.js";
import { root, site } from "./site.js";

const CRASHED = 500;

/** Has the events `started`, with a share, and `fetching`, with a library's name or none. */
export const events = new EventTarget();
const tell = (kind, detail) => events.dispatchEvent(new CustomEvent(kind, { detail }));

export const play = new Python(tell);
// Play must not wait for a forecast.
const forecasts = new Python(tell);

export const pathOf = (url) => url.pathname + url.search;

export async function request(address, { method = "GET", headers, body, signal } = {}) {
  signal?.throwIfAborted();
  const url = new URL(address, location.origin);
  const bytes = new Uint8Array(await new Response(body).arrayBuffer());
  const response = await ask({ method, path: pathOf(url), headers: [...new Headers(headers)], body: bytes }, signal);
  const next = response.headers.get("location");
  if (!next) return Object.defineProperty(response, "url", { value: url.href });
  return Object.defineProperty(await request(next, { headers, signal }), "redirected", { value: true, configurable: true });
}

/** Progress is told before the answer, as lines of JSON that the answer then continues. */
function ask(asked, signal) {
  const isForecast = asked.method === "GET" && asked.path.startsWith("/api/forecast");
  // A busy worker gets no messages, but it can see that this address has been revoked.
  const wanted = signal && URL.createObjectURL(new Blob());
  signal?.addEventListener("abort", () => URL.revokeObjectURL(wanted));
  return new Promise((resolve, reject) => {
    let lines;
    function progress(report) {
      if (!asked.path.startsWith("/api/forecast/progress")) return;
      if (!lines) resolve(new Response(new ReadableStream({ start: (controller) => (lines = controller) })));
      lines.enqueue(new TextEncoder().encode(`${JSON.stringify(report)}\n`));
    }
    function finish(answer) {
      if (wanted) URL.revokeObjectURL(wanted);
      if (!lines) return resolve(asResponse(answer));
      lines.enqueue(answer.body);
      lines.close();
    }
    signal?.addEventListener("abort", () => reject(signal.reason));
    (isForecast ? forecasts : play).call("answer", { ...asked, wanted }, progress).catch(crashed).then(finish);
  });
}

function crashed(error) {
  return { status: CRASHED, headers: [], body: new TextEncoder().encode(error.message) };
}

function asResponse({ status, headers, body }) {
  const named = new Headers(headers);
  if (named.get("content-type")?.startsWith("text/html") && !named.has("content-disposition")) {
    // Users' text has its quotes escaped, so this matches only the templates' own.
    body = new TextDecoder().decode(body).replaceAll('="/static/', `="${root}${site.own}/static/`);
  }
  return new Response(body.length ? body : null, { status, headers: named });
}
