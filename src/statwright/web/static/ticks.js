// Who is ticked. Ticks outlast a search, a group or a page of the list, and end when they are used.

const KEY = "ticks";
const main = document.getElementById("main");
const summary = document.getElementById("ticked");
const MOST_NAMED = 6;

// Another page of the same list is a new document, to which this one hands its ticks.
const handed = JSON.parse(sessionStorage.getItem(KEY));
sessionStorage.removeItem(KEY);
const names = new Map(handed?.path === location.pathname ? handed.names : []);

export const ticked = () => [...names.keys()];

export function clearTicks() {
  names.clear();
  draw();
}

function draw() {
  for (const box of main.querySelectorAll("[data-who]")) box.checked = names.has(box.value);
  for (const all of main.querySelectorAll("[data-tick-all]")) {
    const boxes = within(all);
    all.checked = boxes.length > 0 && boxes.every((box) => box.checked);
  }
  document.body.classList.toggle("ticking", names.size > 0);
  const more = names.size > MOST_NAMED ? ` and ${names.size - MOST_NAMED} more` : "";
  summary.querySelector("span").textContent = `${names.size} ticked: ${[...names.values()].slice(0, MOST_NAMED).join(", ")}${more}`;
}

function within(all) {
  return [...main.querySelectorAll(`#${all.dataset.tickAll} [data-who]`)];
}

export function keepTicks() {
  main.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-who], [data-tick-all]")) return;
    for (const box of target.dataset.tickAll ? within(target) : [target]) {
      if (target.checked) names.set(box.value, box.dataset.who);
      else names.delete(box.value);
    }
    draw();
  });
  main.addEventListener("click", ({ target }) => {
    if (target.closest(".finder a, .pager a")) sessionStorage.setItem(KEY, JSON.stringify({ path: location.pathname, names: [...names] }));
  });
  main.addEventListener("refreshed", draw);
  summary.querySelector("button").addEventListener("click", clearTicks);
  draw();
}
