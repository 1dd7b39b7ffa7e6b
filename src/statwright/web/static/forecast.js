// Fill an element that has `data-forecast` from that address, and again when it or its stamp changes.

import { element } from "./dom.js";
import { refresh } from "./live.js";
import { parse } from "./morph.js";
import { PAGE_HEADERS, contentOf, note } from "./server.js";

// Long enough that a run of taps starts one forecast.
const PAUSE_MILLISECONDS = 250;

let wanted = "";
let stopper = new AbortController();

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; !(piece = await reader.read()).done; ) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** What to show in the end. Closing the connection is what stops the server's work. */
async function answer(source, signal, onProgress) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  const response = await fetch(source, { signal, headers: PAGE_HEADERS });
  if (!response.ok) return contentOf(response);
  for await (const { done, so_far, html, error } of messages(response)) {
    if (done === undefined) return html ? parse(html) : note(error, "note");
    onProgress(done, so_far);
  }
  throw new Error("The answer was cut short.");
}

async function run(holder) {
  const output = holder.querySelector("[data-output]");
  const { signal } = (stopper = new AbortController());
  const early = element("p", { className: "card so-far" });
  const paused = (text) => {
    const again = element("button", { type: "button", onclick: () => run(holder) }, "Forecast again");
    const line = element("p", { className: "working" }, element("span", { className: "muted" }, text), again);
    output.replaceChildren(...[line, early].filter((each) => each.textContent));
  };
  const stop = () => {
    stopper.abort();
    paused("Stopped.");
  };
  const bar = element("progress", { max: 1, value: 0, ariaLabel: "Forecasting" });
  const working = element("p", { className: "working" }, bar);
  if (holder.hasAttribute("data-stoppable")) working.append(element("button", { type: "button", onclick: stop }, "Stop"));
  output.querySelector(".working")?.remove();
  output.querySelector(".so-far")?.remove();
  output.prepend(working);
  const onProgress = (done, soFar) => {
    bar.value = done;
    if (!soFar || !holder.hasAttribute("data-stoppable")) return;
    early.textContent = `So far: ${soFar}`;
    // The line with the button stays put, so that a tap on it is not lost.
    if (!early.isConnected) working.after(early);
  };
  try {
    const content = await answer(holder.dataset.forecast, signal, onProgress);
    if (!signal.aborted) output.replaceChildren(content);
  } catch {
    if (!signal.aborted) paused("The server did not answer.");
  }
}

function update() {
  const holder = document.querySelector("[data-forecast]");
  const now = holder && !document.hidden ? `${holder.dataset.forecast} ${holder.dataset.stamp}` : "";
  // A tab that is out of sight finishes what it began, and starts nothing new.
  if (now === wanted || (holder && !now)) return;
  wanted = now;
  stopper.abort();
  if (holder) run(holder);
}

// Taps are taken in turn, each on the button as the last one left it.
let moving = Promise.resolve();

/** A forecast's button for the fair number knows only that number, and keeps the other picks. */
function addressAfter({ dataset }) {
  if (dataset.inPlace) return dataset.inPlace;
  const query = new URLSearchParams(new FormData(document.getElementById("picker")));
  query.set("count", dataset.count);
  return `/forecast?${new URLSearchParams([...query].filter(([, value]) => value))}`;
}

export function watchForecasts() {
  document.getElementById("main").addEventListener("refreshed", update);
  document.addEventListener("visibilitychange", update);
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-in-place]");
    if (!button) return;
    moving = moving.then(() => {
      if (button.isConnected) history.replaceState(null, "", addressAfter(button));
      return refresh();
    });
  });
  update();
}
