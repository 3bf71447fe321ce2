// Single-key shortcuts. They can be switched off, since speech input would set them off.

const SETTING = "interval-shortcuts";

/** Call the action that `bindings()` has for each key pressed outside a field or dialog. */
export function listenForKeys(bindings, checkbox) {
  const apply = () => document.body.classList.toggle("no-shortcuts", !checkbox.checked);
  checkbox.checked = localStorage.getItem(SETTING) !== "off";
  checkbox.addEventListener("change", () => {
    localStorage.setItem(SETTING, checkbox.checked ? "on" : "off");
    apply();
  });
  apply();

  document.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!checkbox.checked || document.querySelector("dialog[open]")) return;
    const { target, key } = event;
    // With Shift, or in a text, the arrows select words.
    if (event.defaultPrevented || (event.shiftKey && key.startsWith("Arrow"))) return;
    if (target.matches("input:not([type=checkbox]), textarea, select")) {
      // The type-ahead takes every letter, which leaves the arrows, while it is empty.
      if (target.getAttribute("role") !== "combobox" || target.value || key.length === 1) return;
    }
    if (key === "Enter" && target.matches("button, a, summary, input")) return;
    // By position too: some layouts have their digits behind Shift.
    const digit = /^Digit(\d)$/.exec(event.code)?.[1];
    const run = bindings()[key.toLowerCase()] ?? bindings()[digit];
    if (run) {
      event.preventDefault();
      run();
    }
  });
}
