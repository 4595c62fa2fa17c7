// Keeps the overview current by fetching the page again, and clears away pictures that fail. Every page works without it.
"use strict";

async function refresh() {
  const shown = document.getElementById("live");
  if (document.hidden || !getSelection().isCollapsed) return;
  const response = await fetch(location.href);
  if (response.status === 401) return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  if (!fresh) throw new Error("the server could not read the store");
  document.body.classList.remove("offline");
  if (fresh.isEqualNode(shown)) return;

  // Whoever is using the keyboard keeps their place.
  const name = (control) => control.id || control.getAttribute("href");
  const focused = shown.contains(document.activeElement) && name(document.activeElement);
  shown.replaceWith(fresh);
  if (focused) [...fresh.querySelectorAll("a, button")].find((it) => name(it) === focused)?.focus({ preventScroll: true });
}

function wait() {
  const seconds = document.getElementById("live")?.dataset.every;
  if (!seconds) return;
  setTimeout(() => refresh().catch(() => document.body.classList.add("offline")).finally(wait), seconds * 1000);
}

// The card then looks like one that never had a picture, with no credit for an empty frame.
function dropIfBroken(picture) {
  if (picture.matches?.("main img") && picture.complete && !picture.naturalWidth) (picture.closest("figure") ?? picture).remove();
}

document.addEventListener("error", (event) => dropIfBroken(event.target), true);
[...document.images].filter((picture) => picture.currentSrc).forEach(dropIfBroken);
wait();
