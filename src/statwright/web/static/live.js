// Keep the page up to date, and say so when that is not possible.

import { listen } from "./events.js";
import { morph } from "./morph.js";
import { PAGE_HEADERS } from "./server.js";

const NO_LINK = 401;
const OTHER_CAMPAIGN = 412;

const main = document.getElementById("main");
const offline = document.getElementById("offline");
const switched = document.getElementById("switched");
let running = Promise.resolve();
let waiting = null;

/** However many ask while one refresh is under way, only one more follows it. */
export function refresh() {
  waiting ??= running.then(() => {
    waiting = null;
    return (running = redraw());
  });
  return waiting;
}

async function redraw() {
  let response, text;
  try {
    response = await fetch(location.href, { headers: PAGE_HEADERS });
    text = await response.text();
  } catch {
    return;
  }
  switched.hidden = response.status !== OTHER_CAMPAIGN;
  if (response.status === NO_LINK) return location.reload();
  // An invitation that has been used leads to its character.
  if (response.redirected) return location.replace(response.url);
  const page = new DOMParser().parseFromString(text, "text/html");
  const fresh = page.getElementById("main");
  if (!fresh) return;
  document.title = page.title;
  morph(main, fresh);
  showLocalTimes();
  main.dispatchEvent(new Event("refreshed"));
}

function showLocalTimes() {
  for (const time of main.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const isToday = date.toDateString() === new Date().toDateString();
    time.textContent = date.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
  }
}

export function follow() {
  let seen = main.dataset.version;
  showLocalTimes();
  listen(
    (version) => {
      offline.hidden = true;
      // A page that says why it cannot be shown has no version of its own.
      if (version !== (main.dataset.version || seen) || !switched.hidden) refresh();
      seen = version;
    },
    () => {
      offline.hidden = false;
      // The server may be well, and the link revoked.
      refresh();
    },
  );
}
