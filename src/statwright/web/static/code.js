// A box for TOML, on CodeMirror.

import * as cm from "./vendor/codemirror.js";

const THEME = cm.EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5" },
  ".cm-content": { caretColor: "var(--ink) !important" },
  ".cm-gutters, .cm-panels, .cm-tooltip": { background: "var(--paper) !important", color: "var(--muted) !important", borderColor: "var(--line) !important" },
  ".cm-tooltip": { maxWidth: "32rem" },
  ".cm-button, .cm-textfield": { background: "var(--card) !important", color: "var(--ink)" },
  // Its own marks are images in `data:` addresses, which the content security policy refuses.
  ".cm-lintRange-error": { background: "color-mix(in srgb, var(--bad) 14%, transparent)", textDecoration: "underline wavy var(--bad)" },
  ".cm-lint-marker-error": { content: "normal", width: "0.7em", height: "0.7em", margin: "0.2em", borderRadius: "50%", background: "var(--bad)" },
});
const COLORS = cm.HighlightStyle.define([
  { tag: cm.tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: cm.tags.string, color: "var(--accent)" },
  { tag: cm.tags.number, color: "var(--foe)" },
  { tag: cm.tags.atom, fontWeight: "700" },
]);

export class CodeBox {
  #view;

  constructor(element, label, text, changed) {
    // In a shadow root its styles are adopted sheets, which the content security policy allows.
    const root = element.attachShadow({ mode: "open" });
    const extensions = [
      cm.lineNumbers(),
      cm.lintGutter(),
      cm.history(),
      cm.bracketMatching(),
      cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap]),
      cm.StreamLanguage.define(cm.toml),
      cm.syntaxHighlighting(COLORS),
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      cm.EditorView.updateListener.of((update) => update.docChanged && changed()),
      THEME,
    ];
    this.#view = new cm.EditorView({ doc: text, extensions, root, parent: root });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** Undo brings the old text back. */
  set text(insert) {
    if (insert !== this.text) this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  mark(marks) {
    const found = marks.map((each) => ({ ...this.#range(each), severity: "error", message: each.message }));
    this.#view.dispatch(cm.setDiagnostics(this.#view.state, found));
  }

  goTo(mark) {
    const { from, to } = this.#range(mark);
    this.#view.dispatch({ selection: { anchor: from, head: to }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
    this.#view.focus();
  }

  /** The server counts code points, and JavaScript counts an emoji as two. */
  #range({ start, end }) {
    const points = [...this.text];
    const [from, to] = [start, end].map((count) => points.slice(0, count).join("").length);
    return { from, to };
  }
}
