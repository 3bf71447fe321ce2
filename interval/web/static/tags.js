// Choosing a text's tags. The likely ones come first, each with a key, but none comes ticked: what
// is saved is only what she has ticked herself.

import { button, chosenId, classSelect, excerpt, fill, h, isTagged, key, labelled, named } from "./dom.js";
import { announce, dialog } from "./feedback.js";
import { matching, wording } from "./picker.js";

const KEYED = 9;
const NOTHING = "Tick at least one tag, or choose “No tag”.";

/** `confirm` gets the ids, if there is one; otherwise read them from `chosen()`. */
export function tagPicker(classes, likely, { confirm, ticked = [] }) {
  const place = ({ name }) => (likely.includes(name) ? likely.indexOf(name) : likely.length);
  const ordered = [...classes].sort((a, b) => place(a) - place(b));
  const first = classes.length <= KEYED ? ordered : ordered.filter(({ name }) => likely.includes(name));
  const chosen = new Set(classes.filter(({ name }) => ticked.includes(name)).map(({ id }) => id));
  const shown = new Map(); // the button of each tag that is on show, by its id
  const grid = h("div.choices.tags", { role: "group", "aria-label": "Tags" });
  const found = h("div.row.found", { role: "group", "aria-label": "Other tags" });
  const hint = h("p.muted.small", { role: "status" });
  const done = confirm && button(".primary", "", (event) => event.detail > 1 || finish());

  function draw() {
    for (const [id, element] of shown) element.setAttribute("aria-pressed", chosen.has(id));
    const words = chosen.size === 1 ? "Confirm 1 tag" : `Confirm ${chosen.size || "the"} tags`;
    if (done) fill(done, words, key("Enter")).setAttribute("aria-disabled", !chosen.size);
    fill(hint);
  }

  function toggle(each) {
    if (!chosen.delete(each.id)) chosen.add(each.id);
    if (!shown.has(each.id)) show(each);
    draw();
    announce(`${each.name} ${chosen.has(each.id) ? "ticked" : "not ticked"}`);
  }

  function show(each) {
    const digit = confirm && shown.size < KEYED && String(shown.size + 1);
    const content = [digit && key(digit), wording(each)];
    const about = { "aria-keyshortcuts": digit, title: each.description || null };
    shown.set(each.id, button(".choice", content, () => toggle(each), about));
    grid.append(shown.get(each.id));
    if (digit) keys[digit] = () => toggle(each);
  }

  const finish = () => (chosen.size ? confirm([...chosen]) : fill(hint, NOTHING));
  const keys = { enter: finish, 0: () => confirm([]), "/": () => input?.focus() };
  const others = () => matching(ordered, input.value).filter(({ id }) => input.value || !shown.has(id));

  function take(each) {
    if (!chosen.has(each.id)) toggle(each);
    input.value = "";
    filter();
  }

  function filter() {
    const wanted = input.value.trim() || all.open || !first.length;
    const chip = (each) => button(".chip", named(each.name), () => take(each) ?? leave(), { title: each.description || null });
    fill(found, wanted && others().map(chip)).hidden = !wanted;
    fill(hint, wanted && input.value && !others().length && "No tag has those words.");
  }

  const leave = () => grid.closest("[tabindex]")?.focus({ preventScroll: true });

  function steer(event) {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    if (event.key === "Escape" && !confirm && !input.value) return; // that closes the dialog
    event.preventDefault();
    const best = event.key === "Enter" && input.value.trim() && others()[0];
    if (best) take(best);
    else if (event.key === "Enter" && input.value.trim()) return;
    input.value = "";
    filter();
    leave();
  }

  const typing = { autocomplete: "off", autocapitalize: "off", oninput: filter, onkeydown: steer };
  const words = { placeholder: `Find one of ${classes.length} tags${confirm ? " (press /)" : ""}` };
  const input = first.length < classes.length && h("input.grow", { "aria-label": "Find a tag", ...words, ...typing });
  const all = h("details", { ontoggle: filter }, h("summary.small", "Show the other tags"));
  [...first, ...ordered.filter((each) => chosen.has(each.id) && !first.includes(each))].forEach(show);
  // Enter on a tag that has just been clicked would untick it again. Space still does.
  grid.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !confirm) return;
    event.preventDefault();
    if (!event.repeat) finish();
  });
  draw();
  if (input) filter();
  const none = confirm && button("", [key("0"), "No tag"], (event) => event.detail > 1 || confirm([]));
  const search = input && [h("div.row", input, first.length > 0 && all), found];
  const buttons = confirm && h("div.row.verdicts", done, none);
  return { element: [h("div.stack.tight", grid, search, hint), buttons], keys, chosen: () => [...chosen] };
}

/** A control for a text's label in a list: a choice of class, or a button that opens its tags.
 * `onchange` is a `saving` listener, and reads the answer with `chosenLabel`. `about` is the text's
 * row; one from Explore has predicted tags to list first, and can be left unlabelled again. */
export function labelControl(classes, label, { onchange, about, ...attributes }, none = null) {
  if (!isTagged) return classSelect(classes, label, { onchange, ...attributes }, none);
  const control = button(".tags-button", "", edit, attributes);
  const draw = (names) => fill(control, names ? labelled(names) : none);
  // Like a list's, its value is put back if it cannot be saved.
  Object.defineProperty(control, "value", {
    get: () => (label ? JSON.stringify(label) : ""),
    set: (value) => draw((label = value ? JSON.parse(value) : null)),
  });
  control.addEventListener("change", onchange);

  function edit() {
    const picker = tagPicker(classes, [...(label ?? []), ...(about.predicted ?? [])], { ticked: label ?? [] });
    const set = (ids) => {
      control.ids = ids;
      draw((label = ids && classes.filter(({ id }) => ids.includes(id)).map(({ name }) => name).sort()));
      control.dispatchEvent(new Event("change"));
    };
    const remove = "predicted" in about && label && button(".link", "Leave it unlabelled", () => set(null) ?? box.close());
    const content = [excerpt(about.excerpt), picker.element, remove && h("p.small", remove)];
    const box = dialog("Which tags does this text have?", content, { confirm: "Save", submit: () => set(picker.chosen()) });
  }

  draw(label);
  return control;
}

export const chosenLabel = (control) => (control.matches("select") ? chosenId(control) : control.ids);
export const asValue = (label) => (Array.isArray(label) ? JSON.stringify(label) : (label ?? ""));
