// Ask before something is replaced or lost. A question opens over the dialog, which stays as it was.

const box = document.getElementById("question");

/** Resolves to the button that was pressed, or to null if the question was put aside. */
export function ask(content) {
  box.replaceChildren(content);
  box.showModal();
  return new Promise((resolve) => {
    let answer = null;
    box.onsubmit = (event) => {
      event.preventDefault();
      event.stopPropagation();
      answer = event.submitter.value ? event.submitter : null;
      box.close();
    };
    box.onclose = () => resolve(answer);
  });
}

export function confirmDiscard() {
  return ask(document.getElementById("discard").content.cloneNode(true));
}
