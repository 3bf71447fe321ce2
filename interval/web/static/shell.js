// What every page has: the menu, and news of indexing and of jobs that failed.

import { get, post } from "./api.js";
import { $, button, fill, h, isOwner, number } from "./dom.js";
import { action, complain } from "./feedback.js";

const BUSY_MS = 1500;
const IDLE_MS = 15_000;
let timer;
let shownFailures = "{}";

$("#menu-button")?.addEventListener("click", ({ currentTarget: toggle }) => {
  toggle.setAttribute("aria-expanded", toggle.getAttribute("aria-expanded") !== "true");
});

// Pages load their data at the top level of their modules, and a failure there ends up here.
addEventListener("unhandledrejection", (event) => complain(event.reason.message));
addEventListener("error", (event) => event.error?.status != null && complain(event.error.message));

function failure([job, message]) {
  const retry = action(async () => {
    await post("status/retry");
    location.reload();
  });
  const words = h("p", h("strong", `The ${job} failed. `), `${message} No answer was lost.`);
  return h("div.banner.bad", { role: "alert" }, words, isOwner && button("", "Try again", retry));
}

function indexing({ indexed, distinct }) {
  // A page may say in its own words what the wait means for it.
  const meanwhile = $("[data-meanwhile]")?.dataset.meanwhile ?? "You need not wait.";
  const advice = indexed < distinct ? meanwhile : "That is all of them.";
  const words = indexed
    ? `Texts read: ${number(indexed)} of ${number(distinct)}. ${advice}`
    : "Reading the first texts. The very first run also downloads the language models.";
  const bar = h("progress", { max: distinct, value: indexed, "aria-label": "Texts read" });
  return h("div.banner.small", h("p", words), bar);
}

export async function watchWork() {
  clearTimeout(timer);
  const status = document.hidden ? null : await get("status").catch(() => null);
  const failures = Object.entries(status?.failures ?? {});
  const busy = status?.indexed < status?.distinct && !failures.length;
  // Drawing a failure again would take the focus off its button.
  if (status && !(failures.length && shownFailures === JSON.stringify(status.failures))) {
    // Once shown, the bar stays: removing it would move the answers under someone's pointer.
    const showBar = busy || (!failures.length && $("#work progress"));
    fill($("#work"), failures.map(failure), showBar && indexing(status));
    shownFailures = JSON.stringify(status.failures);
  }
  clearTimeout(timer);
  timer = setTimeout(watchWork, busy ? BUSY_MS : IDLE_MS);
}

if ($("#work")) {
  document.addEventListener("visibilitychange", watchWork);
  watchWork();
}
