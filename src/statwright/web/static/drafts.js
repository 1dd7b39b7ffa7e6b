// The editor's drafts, one for each starting point. On the Games page, this lists them.

import { element } from "./dom.js";

const PREFIX = "game-draft:";

/** `start` is the query of the editor's address. */
export const draftKey = (start) => PREFIX + start;
export const readDraft = (start) => JSON.parse(localStorage.getItem(draftKey(start)));

function showDrafts(list) {
  const starts = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  const rows = starts.sort().map((start) => {
    const { name = "a draft", time } = readDraft(start);
    const link = element("a", { href: `/editor${start}` }, `Go on with ${name}`);
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return element("li", {}, link, element("small", { className: "muted" }, when));
  });
  list.replaceChildren(...rows);
  list.hidden = rows.length === 0;
}

const list = document.getElementById("drafts");
if (list) {
  showDrafts(list);
  // Going back from the editor shows the page as it was left.
  for (const kind of ["pageshow", "storage"]) addEventListener(kind, () => showDrafts(list));
}
