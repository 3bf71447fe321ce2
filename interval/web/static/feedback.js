// Telling the user what happened, and running an action once however often it is clicked.

import { $, button, fill, h } from "./dom.js";

const REST_MS = 500;
let fading, lastInput;
let queue = Promise.resolve();

for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (lastInput = kind), true);

/** Resolves once every change so far has been saved or refused. */
export const saved = () => queue;

export function announce(words) {
  $("#announcer").textContent = words;
}

/** What went wrong before is no longer so. */
export function clearComplaint() {
  fill($("#notices [role=alert]"));
}

export function notify(words) {
  clearComplaint();
  const region = fill($("#notices [role=status]"), h("div.banner", h("p", words)));
  clearTimeout(fading);
  fading = setTimeout(() => fill(region), 5000);
}

// An open dialog makes the rest of the page inert, so it shows its own errors.
const errorRegion = () => $("dialog[open] .errors") ?? $("#notices [role=alert]");

export function complain(words) {
  const region = errorRegion();
  const close = button(".quiet", "Dismiss", () => fill(region));
  fill(region, h("div.banner.bad", h("p", words), !region.closest("dialog") && close));
  region.scrollIntoView({ block: "nearest" });
}

/** A listener that ignores repeats while it runs, and shows what goes wrong. */
export function action(run) {
  let running = false;
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    // The second click of a double click would land on whatever has replaced the button.
    if (running || event?.detail > 1) return;
    const source = event?.submitter ?? event?.currentTarget;
    running = true;
    source?.setAttribute("aria-busy", "true");
    fill(errorRegion());
    try {
      await run(event);
    } catch (error) {
      complain(error.message);
    } finally {
      running = false;
      source?.removeAttribute("aria-busy");
    }
  };
}

/** A listener that saves a control's new value. Changes are sent in order, and a failed one is
 * put back, so that the control never shows what the server does not have. */
export function saving(kept, save) {
  return ({ currentTarget: control }) => {
    const property = control.type === "checkbox" ? "checked" : "value";
    // Keys step a list through every choice on the way to the one that is meant.
    const rested = new Promise((done) => {
      if (property !== "value" || lastInput !== "keydown") return done();
      setTimeout(done, REST_MS);
      control.addEventListener("blur", done, { once: true });
      for (const kind of ["beforeunload", "pagehide"]) addEventListener(kind, done, { once: true });
    });
    queue = Promise.all([queue, rested]).then(async () => {
      const value = control[property];
      if (value === kept) return;
      try {
        await save(value, control);
        kept = value;
        notify("Saved.");
      } catch (error) {
        control[property] = kept;
        complain(`That was not saved. ${error.message}`);
      }
    });
  };
}

/** A modal form. It closes once `submit` succeeds, and stays open with the error if not. */
export function dialog(title, content, { confirm, submit } = {}) {
  const onsubmit = action(async () => {
    await submit();
    box.close();
  });
  const close = button("", submit ? "Cancel" : "Close", () => box.close());
  const buttons = h("div.actions", close, submit && h("button.primary", confirm));
  const box = h(
    "dialog.card",
    { "aria-label": title, onclose: () => box.remove() },
    h(
      "form.stack",
      { onsubmit },
      h("h2", { tabindex: submit ? null : -1 }, title),
      content,
      h("div.dialog-foot", h("div.errors", { role: "alert" }), buttons),
    ),
  );
  document.body.append(box);
  box.showModal();
  return box;
}
