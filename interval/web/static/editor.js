// The rule editor: a form in plain words, or the rule's text, with its matches kept up to date.

import { get, post } from "./api.js";
import { button, chosenId, classSelect, covering, excerpt, field, fill, h } from "./dom.js";
import { isTagged, percent, select } from "./dom.js";
import { dialog } from "./feedback.js";

const PAUSE_MS = 150;
const JOINTS = [
  ["and", "and"],
  ["or", "or"],
];
const SYNTAX = 'For example: (ngram("refund") or ngram("invoice")) and not starts("thanks")';
export const GUIDES = "An exported model cannot check this kind of rule, so it only guides.";
const BINDS = `Always: every text that matches gets this ${isTagged ? "tag" : "class"}`;
const FORBIDS = "Never: no text that matches gets this tag";
export const NO_MATCH = "No text matches this rule, so it would teach nothing. Change its words.";
const LATER = "Keep it all the same, for texts to come";
export const matchesNone = (draft) => !draft.coverage && !draft.estimated;
const blank = (value = "") => ({ form: "ngram", value, negated: false });
let knownForms;

export function examples(rule) {
  const items = rule.examples.map((example) => excerpt(example.excerpt, "li.text"));
  return items.length > 0 && h("ul.examples", { "aria-label": "Texts that match" }, items);
}

function summary(draft) {
  if (!draft.coverage && draft.estimated) return "None of the texts read so far matches.";
  if (!draft.coverage) return "No text matches.";
  const sample = draft.coverage > draft.examples.length ? " Some of them, picked at random:" : "";
  return `Matches ${covering(draft)}, ${percent(draft.share)} of all.${sample}`;
}

/** The controls for one condition. They change `part` in place. */
function partRow(part, forms, { changed, redraw, remove }) {
  const formOf = (id) => forms.find((form) => form.id === id);
  const choicesOf = (id) => formOf(id).choices;
  const kinds = [
    ...forms.map((form) => [`+${form.id}`, form.words]),
    ...forms.map((form) => [`-${form.id}`, form.negated_words]),
  ];
  const onchange = ({ target }) => {
    const [before, form] = [choicesOf(part.form), target.value.slice(1)];
    Object.assign(part, { form, negated: target.value[0] === "-" });
    if (before !== choicesOf(form)) part.value = Object.keys(choicesOf(form) ?? {})[0] ?? "";
    part.column = formOf(form).columns ? (part.column ?? formOf(form).columns[0]) : null;
    redraw();
  };
  const oninput = ({ target }) => {
    part.value = target.value;
    changed();
  };
  const chosen = (part.negated ? "-" : "+") + part.form;
  const choices = choicesOf(part.form);
  const typing = { value: part.value, dir: "auto", autocomplete: "off", autocapitalize: "off" };
  const columns = part.column && [...new Set([...formOf(part.form).columns, part.column])];
  const pickColumn = ({ target }) => {
    part.column = target.value;
    changed();
  };
  const column =
    columns &&
    select(
      columns.map((name) => [name, `in ${name}`]),
      part.column,
      { "aria-label": "Column", onchange: pickColumn },
    );
  return h(
    "div.part",
    select(kinds, chosen, { "aria-label": "Kind of condition", onchange }),
    choices
      ? select(Object.entries(choices), part.value, { "aria-label": "What to look for", oninput })
      : h("input", { "aria-label": "Words to look for", oninput, ...typing }),
    column,
    remove && button(".quiet", "✕", remove, { "aria-label": "Remove this condition" }),
  );
}

class Editor {
  parts = [blank()];
  joint = "and";
  asText = false;
  #asked = 0;
  #timer;

  constructor(forms, { classes, textIds = [], onDraft = () => {}, mayMatchNone = () => false }) {
    Object.assign(this, { forms, textIds, onDraft, mayMatchNone });
    const changed = () => this.changed();
    this.fields = h("div.stack.tight");
    this.source = h("textarea.code", { rows: 3, spellcheck: "false", oninput: changed });
    this.label = classes && classSelect(classes, "", { onchange: changed }, isTagged ? "Choose a tag…" : "Choose a class…");
    this.status = h("p.muted.small", { role: "status" });
    this.matches = h("div");
    const form = h("div.editor.stack.tight", this.fields, classes && field(isTagged ? "get the tag" : "are", this.label));
    this.element = h("div.stack.tight", form, this.status, this.matches);
  }

  #draw() {
    const redraw = (focus) => {
      this.#draw();
      this.changed();
      focus();
    };
    const focus = () => this.focus();
    const swap = button(".link", this.asText ? "Use the form" : "Edit as text", () => this.#swap());
    if (this.asText) {
      const help = h("p.muted.small", SYNTAX);
      return fill(this.fields, field("Texts for which", this.source), help, h("p.small", swap));
    }
    const rows = this.parts.map((part, at) => {
      const refocus = (selector, place) => () =>
        this.fields.querySelectorAll(selector)[place].focus();
      const onchange = ({ target }) => {
        this.joint = target.value;
        redraw(refocus(".joint", at - 1));
      };
      const joint = { class: "joint", "aria-label": "How the conditions combine", onchange };
      const row = partRow(part, this.forms, {
        changed: () => this.changed(),
        redraw: () => redraw(refocus(".part > :first-child", at)),
        remove: this.parts.length > 1 && (() => this.parts.splice(at, 1) && redraw(focus)),
      });
      return [at > 0 && select(JOINTS, this.joint, joint), row];
    });
    const add = button(".link", "Add a condition", () => this.parts.push(blank()) && redraw(focus));
    return fill(this.fields, h("p.field", "Texts that"), rows, h("p.heading.small", add, swap));
  }

  async #swap() {
    const empty = !this.#request();
    const draft = await this.#preview();
    if (this.asText && !empty && !draft?.parts) {
      if (draft) this.status.textContent = "This rule has more nesting than the form can show.";
      return;
    }
    // A faulty draft has no preview, and its text is what she needs to mend it.
    const written = draft ?? (empty ? null : await post("rules/text", this.#request()));
    this.#adopt(written, !this.asText);
    this.focus();
  }

  #adopt(draft, asText) {
    Object.assign(this, { asText, parts: draft?.parts ?? [blank()], joint: draft?.joint ?? "and" });
    this.source.value = draft?.condition ?? "";
    this.#draw();
  }

  #request() {
    if (this.asText) return this.source.value.trim() && { rule: this.source.value };
    const parts = this.parts.filter((part) => part.value.trim());
    return parts.length > 0 && { parts, joint: this.joint };
  }

  /** Ask the server about the rule. A slow reply never replaces that to a later question. */
  async #preview(request = this.#request()) {
    clearTimeout(this.#timer);
    const turn = ++this.#asked;
    const class_id = this.label ? chosenId(this.label) : null;
    const body = { ...request, class_id, text_ids: this.textIds };
    let [draft, fault] = [null, null];
    if (request)
      await post("rules/preview", body).then(
        (d) => (draft = d),
        (e) => (fault = e),
      );
    if (turn === this.#asked) {
      this.fault = fault?.message ?? "The rule is empty. Say what the texts have in common.";
      this.status.textContent = draft ? summary(draft) : (fault?.message ?? "");
      this.status.className = fault ? "banner bad small" : "muted small";
      const named = this.label?.querySelector(`[data-id="${draft?.class_id}"]`);
      if (named) named.selected = true;
      fill(this.matches, draft && (examples(draft) || this.#splitting()));
      this.onDraft(draft);
    }
    return draft;
  }

  /** Words such as "refund or invoice" are one phrase, which she may not have meant. */
  #splitting() {
    const [{ form, value, negated }, ...others] = this.parts;
    const pieces = value.split(/\s+(?:or|and)\s+|\s*[,;|]\s*/i).filter(Boolean);
    if (this.asText || form !== "ngram" || negated || others.length || pieces.length < 2) return null;
    const joint = /\sand\s/i.test(value) ? "and" : "or";
    const split = () => {
      Object.assign(this, { parts: pieces.map((piece) => blank(piece)), joint });
      this.#draw();
      this.focus();
      this.#preview();
    };
    return button(".chip", `Look for ${pieces.map((each) => `“${each}”`).join(` ${joint} `)}`, split);
  }

  changed() {
    this.#asked++;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#preview(), PAUSE_MS);
  }

  /** Start from a rule's text, from some words to mention, or from nothing. */
  async load({ rule, words, label }) {
    if (label && this.label) this.label.value = label;
    const draft = rule ? await this.#preview({ rule }) : null;
    this.#adopt(draft, Boolean(rule) && !draft?.parts);
    if (rule && !draft) this.source.value = rule;
    if (words) await this.mention(words);
    return this;
  }

  /** Add a condition on these words. */
  async mention(words) {
    if (this.asText) return;
    this.parts = [...this.parts.filter((part) => part.value.trim()), blank(words)];
    this.#draw();
    await this.#preview();
  }

  focus() {
    [...this.fields.querySelectorAll("textarea, .part > :nth-child(2)")].at(-1).focus();
  }

  /** The draft as it stands. Throws, with words for the user, if it is not a whole rule. */
  async finished() {
    const draft = await this.#preview();
    if (!draft) throw new Error(this.fault);
    if (matchesNone(draft) && !this.mayMatchNone()) throw new Error(NO_MATCH);
    if (this.label && !draft.label) {
      this.label.focus();
      throw new Error("Choose the class that these texts belong to.");
    }
    return draft;
  }
}

/** Without `classes` it edits a condition alone. `textIds` are checked with each draft. */
export async function ruleEditor(options) {
  knownForms ??= (await get("rules/forms")).forms;
  return new Editor(knownForms, options).load(options);
}

/** The editor in a dialog. `save` gets the rule, its class's id and the seconds that it took. With
 * `mayBind`, the dialog offers to make it bind or forbid a tag, and `save` also gets the verdict. With
 * `mayKeep`, she can insist on one that matches nothing. */
export async function editRule(title, options, save, confirm = "Save the rule") {
  const always = h("input", { type: "checkbox" });
  const [offer, guides] = [h("label.check", always, BINDS), h("p.muted.small", GUIDES)];
  const never = h("input", { type: "checkbox", onchange: () => (always.checked = false) });
  always.addEventListener("change", () => (never.checked = false));
  const later = h("input", { type: "checkbox" });
  const keep = h("label.check", later, LATER);
  const mayMatchNone = () => later.checked || !options.classes; // a search may find nothing
  const onDraft = (draft) => {
    offer.hidden = draft?.can_bind === false;
    guides.hidden = !offer.hidden;
    keep.hidden = !(draft && matchesNone(draft) && options.mayKeep);
  };
  onDraft(null);
  const editor = await ruleEditor({ ...options, onDraft, mayMatchNone });
  const opened = performance.now();
  const submit = async () => {
    const { condition, class_id, can_bind } = await editor.finished();
    const verdict = never.checked ? "never" : always.checked && can_bind && "always";
    await save({ rule: condition, class_id, seconds: secondsSince(opened), ...(verdict && { verdict }) });
  };
  if (options.mayBind) editor.status.before(offer, guides, isTagged ? h("label.check", never, FORBIDS) : "");
  editor.status.after(keep);
  dialog(title, editor.element, { confirm, submit });
  if (options.words) editor.label.focus();
  else editor.focus();
}

/** What to say after adding a rule. One that was known already has stayed as it was. */
export function savedWords({ verdict, enabled }, given = "written") {
  if (enabled && verdict === given) return "The rule is saved.";
  const state = verdict === "no" ? "rejected" : enabled ? `“${verdict}”` : "switched off";
  return `That rule is known already, and stays ${state}.`;
}

export const secondsSince = (start) => Math.round((performance.now() - start) / 100) / 10;
