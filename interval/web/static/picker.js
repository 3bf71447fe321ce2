// Choosing a text's class: a key for each of up to nine, and type-ahead for more.

import { button, fill, h, key, named } from "./dom.js";

const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toUpperCase() // by way of capitals, which turns ß into ss and ı into i
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();

const joined = (text) => fold(text).replaceAll(" ", ""); // "topup" finds top_up

export function wording({ name, description }) {
  const adds = description && fold(description) !== fold(name);
  return h("span", named(name), adds && h("small", { dir: "auto" }, description));
}

/** A large button with its key. A double click must not answer the next question as well. */
export function choice(shortcut, words, choose) {
  const once = (event) => event.detail > 1 || choose();
  return button(".choice", [key(shortcut), words], once, { "aria-keyshortcuts": shortcut });
}

function buttons(classes, choose) {
  const picks = classes.map((each, at) => [String(at + 1), () => choose(each.id)]);
  const choices = picks.map(([digit, pick], at) => choice(digit, wording(classes[at]), pick));
  return {
    element: h("div.choices", { role: "group", "aria-label": "Classes" }, choices),
    keys: Object.fromEntries(picks),
  };
}

/** The classes that have every typed word: an exact name first, then by how the words fit. */
export function matching(classes, typed) {
  const words = fold(typed).split(" ");
  const rank = ({ name, description }) => {
    if (name === typed.trim() || joined(name) === joined(typed)) return 0;
    if (words.every((word) => ` ${fold(name)}`.includes(` ${word}`))) return 1;
    if (joined(name).includes(joined(typed))) return 2;
    return words.every((word) => fold(`${name} ${description}`).includes(word)) ? 3 : -1;
  };
  const ranked = classes.map((each) => [rank(each), each]).filter(([place]) => place >= 0);
  return ranked.sort(([a], [b]) => a - b).map(([, each]) => each);
}

function typeAhead(classes, likely, choose) {
  const place = ({ name }) => (likely.includes(name) ? likely.indexOf(name) : likely.length);
  const ordered = [...classes].sort((a, b) => place(a) - place(b));
  let [shown, active] = [ordered, -1];
  const list = h("ul.options", { id: "options", role: "listbox", "aria-label": "Classes" });
  const none = h("p.muted", { role: "status" });
  const input = h("input", {
    role: "combobox",
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: `Type to find one of ${classes.length} classes`,
    "aria-label": "Class",
    "aria-controls": "options",
    "aria-autocomplete": "list",
    oninput: filter,
    onkeydown: steer,
  });

  function activate(at) {
    list.children[active]?.setAttribute("aria-selected", "false");
    active = at;
    const option = list.children[at];
    option?.setAttribute("aria-selected", "true");
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
  }

  function filter() {
    shown = matching(ordered, input.value);
    const option = (each, at) => {
      const onclick = (event) => event.detail > 1 || choose(each.id);
      const tag = likely.includes(each.name) && h("span.tag", "suggested");
      return h("li", { id: `option-${at}`, role: "option", onclick }, wording(each), tag);
    };
    fill(list, shown.map(option)).hidden = !shown.length;
    fill(none, !shown.length && "No class has those words.").hidden = shown.length > 0;
    input.setAttribute("aria-expanded", shown.length > 0);
    list.scrollTop = 0;
    // Nothing is chosen until she types or steps, so a second Enter cannot answer for her.
    activate(input.value.trim() ? 0 : -1);
  }

  function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      activate(Math.max(0, Math.min(shown.length - 1, active + step)));
      list.children[active]?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && shown[active] && !event.repeat) {
      choose(shown[active].id);
    } else if (event.key === "Escape") {
      input.value = "";
      filter();
    }
  }

  filter();
  return { element: h("div.stack.tight", input, list, none), keys: {}, input };
}

/** `choose` gets a class's id. Gives `element`, the `keys` that it answers to and, if it has one,
 * the `input` to focus. */
export function classPicker(classes, likely, choose) {
  return classes.length <= 9 ? buttons(classes, choose) : typeAhead(classes, likely, choose);
}
