// Keep the whole site in the browser's cache, for offline-worker.js to serve.

import { root, site } from "./site.js";

/** The index page goes in last, so the cache never holds one without its files. */
export async function keepOffline() {
  const state = document.documentElement.dataset;
  const note = document.getElementById("caching");
  try {
    await navigator.serviceWorker.register(`${root}statwright-offline.js`);
    await navigator.serviceWorker.ready;
    note.textContent = "Fetching the rest, to work offline…";
    const cache = await caches.open(`statwright ${root}`);
    const urls = [...Object.keys(site.sizes), ...site.extras].map((path) => root + path);
    const held = new Set((await cache.keys()).map(({ url }) => url));
    const index = await fetch(`${root}index.html`, { cache: "no-cache" });
    const page = new DOMParser().parseFromString(await index.clone().text(), "text/html");
    // Otherwise there has been another upload, which the next visit will keep.
    if (page.documentElement.dataset.site !== state.site) return;
    for (const url of urls) {
      if (!held.has(url) || !url.slice(root.length).includes("/")) await cache.add(url);
    }
    await cache.put(root, index);
    for (const url of held.difference(new Set([root, ...urls]))) await cache.delete(url);
    state.offline = "ready";
  } catch {
    // There is no HTTPS, no room or no network. Play goes on, and the next visit tries again.
    state.offline = "failed";
  } finally {
    note.textContent = "";
  }
}
