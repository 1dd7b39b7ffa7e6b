// Make elements, and files to download.

const DOWNLOAD_MILLISECONDS = 60_000;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function download(blob, fileName) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}
