// Start the app: check the browser's storage, start Python, and show the page after the `#`.

import { keepOffline } from "./offline.js";
import { go, showAddress, shell } from "./pages.js";
import { events, play } from "./requests.js";
import { followStatus } from "./status.js";
import { openStore } from "./store.js";

const BLOCKED = `This browser will not let the page save anything, so a campaign could not be kept. ${
  window === top ? "Allow this site to keep data, in the browser's settings for cookies." : "That is usual for a page inside another site."
}`;

const starting = document.getElementById("starting");
const stage = document.getElementById("stage");
const bar = starting.querySelector("progress");

async function start() {
  stage.textContent = "Fetching the app. The next visit will be quicker.";
  try {
    sessionStorage.getItem("any");
    (await openStore()).close();
  } catch {
    throw new Error(BLOCKED);
  }
  events.addEventListener("started", ({ detail: share }) => {
    bar.value = share;
    if (share >= 1) stage.textContent = "Starting…";
  });
  await play.call("arrive");
  await showAddress();
  starting.remove();
  followStatus(() => go("/api/backup"));
  keepOffline();
}

// `frame.js` reaches it from inside the frame.
window.shell = shell;
document.getElementById("again").onclick = () => location.reload();
// The frame's switch changes the theme.
addEventListener("storage", ({ key, newValue }) => key === "theme" && (document.documentElement.dataset.theme = newValue));

start().catch((error) => {
  bar.hidden = true;
  Object.assign(stage, { className: "fault", role: "alert", textContent: error.message });
  Object.assign(document.getElementById("own-tab"), { href: location.href, hidden: window === top });
  document.getElementById("ways-on").hidden = false;
});
