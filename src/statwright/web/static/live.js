// Keep the page up to date, and say so when that is not possible.

import { morph } from "./morph.js";

// The server speaks at least every three seconds.
const SILENCE_MILLISECONDS = 8000;
const RETRY_MILLISECONDS = 1000;
const NO_LINK = 401;

const main = document.getElementById("main");
const offline = document.getElementById("offline");
let events, timer;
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
    response = await fetch(location.href, { headers: { accept: "text/html" } });
    text = await response.text();
  } catch {
    return;
  }
  if (response.status === NO_LINK) return location.reload();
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

function listen() {
  events?.close();
  clearTimeout(timer);
  // A browser allows six connections to a server, so a tab out of sight gives up its own.
  if (document.hidden) return;
  let seen = main.dataset.version;
  events = new EventSource("/api/events");
  events.onerror = lost;
  timer = setTimeout(lost, SILENCE_MILLISECONDS);
  events.onmessage = ({ data }) => {
    offline.hidden = true;
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE_MILLISECONDS);
    // A page that says why it cannot be shown has no version of its own.
    if (data !== (main.dataset.version || seen)) refresh();
    seen = data;
  };
}

function lost() {
  events.close();
  clearTimeout(timer);
  offline.hidden = false;
  // The server may be well, and the link revoked.
  refresh();
  timer = setTimeout(listen, RETRY_MILLISECONDS);
}

export function follow() {
  showLocalTimes();
  listen();
  document.addEventListener("visibilitychange", listen);
}
