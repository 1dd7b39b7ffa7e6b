// What the index page says of this upload.

export const site = JSON.parse(document.documentElement.dataset.site);
export const root = new URL("../../", import.meta.url).href;
