// The service worker. It only reads the cache, which offline.js fills.

const PATIENCE_MILLISECONDS = 4000;
const root = registration.scope;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(root)) event.respondWith(answer(event.request));
});

async function answer(request) {
  const path = request.url.slice(root.length).replace(/[?#].*/, "").replace(/^index\.html$/, "");
  const found = await caches.match(root + path, { cacheName: `statwright ${root}`, ignoreVary: true });
  if (!found) return fetch(request);
  // Some hosts redirect every page, and a browser will not show a redirected answer from here.
  const kept = found.redirected ? new Response(found.body, found) : found;
  // A file in a folder never changes. One at the top does, at each upload.
  if (path.includes("/")) return kept;
  const fresh = fetch(request, { cache: "no-cache" }).then((response) => (response.status < 400 ? response : kept), () => kept);
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, kept))]);
}
