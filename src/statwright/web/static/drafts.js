// The editor's drafts, one for each starting point. On the Games page, this lists them.

const PREFIX = "game-draft:";

/** `start` is the query of the editor's address. */
export const draftKey = (start) => PREFIX + start;
export const readDraft = (start) => JSON.parse(localStorage.getItem(draftKey(start)));

function list(element) {
  const starts = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  const rows = starts.sort().map((start) => {
    const row = document.createElement("li");
    const { name = "a draft", time } = readDraft(start);
    const link = Object.assign(document.createElement("a"), { href: `/editor${start}`, textContent: `Go on with ${name}` });
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    row.append(link, Object.assign(document.createElement("small"), { className: "muted", textContent: when }));
    return row;
  });
  element.replaceChildren(...rows);
  element.hidden = rows.length === 0;
}

const element = document.getElementById("drafts");
// Going back from the editor shows the page as it was left.
if (element) for (const kind of ["pageshow", "storage"]) addEventListener(kind, () => list(element));
if (element) list(element);
