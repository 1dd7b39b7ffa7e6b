// Bring the page in line with fresh HTML, keeping focus, open folds and whatever has been typed.

const KEPT = ["open", "aria-busy"];

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function isChanged(control) {
  if (control.matches("select")) return control.selectedOptions[0]?.defaultSelected === false;
  if (control.matches("[type=checkbox], [type=radio]")) return control.checked !== control.defaultChecked;
  return control.value !== control.defaultValue;
}

export function defaultOf(control) {
  if (control.matches("select")) return control.querySelector("[selected]")?.value ?? "";
  return control.type === "checkbox" ? control.defaultChecked : control.defaultValue;
}

export function morphChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map((node) => node.id).filter(Boolean));
  const kept = new Map();
  for (const child of [...old.children]) {
    // Removed first, since moving a node past one would take its focus away.
    if (ids.has(child.id)) kept.set(child.id, child);
    else if (child.id) child.remove();
  }
  let cursor = old.firstChild;
  for (const node of wanted) {
    while (kept.has(node.id) && cursor && !cursor.id) cursor = drop(cursor);
    const alike = !node.id && cursor && !cursor.id && cursor.nodeName === node.nodeName;
    const match = kept.get(node.id) ?? (alike ? cursor : null);
    if (match && match === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(match ?? node, cursor);
    if (match) morph(match, node);
  }
  while (cursor) cursor = drop(cursor);
}

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  // A script fills these in, and the server knows nothing of it.
  const own = "[data-output], [data-own], fieldset:has(> [data-pair])";
  if (old.matches(own) && fresh.matches(own)) return;

  const isControl = old.matches("select, textarea, input:not([type=checkbox], [type=radio], [type=file])");
  const typed = isControl && (isChanged(old) || old.closest("[data-search]")) ? old.value : null;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (KEPT.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
  // A control that was typed in and put back no longer follows its default by itself.
  const value = isControl ? (typed ?? defaultOf(old)) : null;
  if (isControl && old.value !== value) old.value = value;
}

function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}
