// Adding, renaming and merging classes, and finding more among the topics.

import { address, get, getClasses, post, send } from "../api.js";
import { $, button, chosenId, classSelect, count, field, h, isTagged, named } from "../dom.js";
import { showDoubts } from "../doubts.js";
import { action, complain, dialog, notify, saving } from "../feedback.js";
import { listing } from "../listing.js";
import { offerTopics } from "../topics.js";

function describe(title, before, save) {
  const name = h("input", { value: before.name, required: true, dir: "auto" });
  const description = h("input", { value: before.description, dir: "auto" });
  const submit = async () => {
    await save({ name: name.value, description: description.value });
    await load();
  };
  const fields = [field("Name", name), field("What its texts are about", description)];
  dialog(title, fields, { confirm: "Save", submit });
}

async function merge(gone) {
  const others = (await getClasses()).filter(({ id }) => id !== gone.id);
  const into = classSelect(others, "", { required: true }, "Choose a class…");
  const submit = async () => {
    await post(`classes/${gone.id}/merge`, { into: chosenId(into) });
    notify(`${gone.name} is now part of ${into.value}.`);
    await load();
  };
  const moved = `${count(gone.labels, "label")} and ${count(gone.rules, "rule")}`;
  const warning = h("p.muted", `That class takes over its ${moved}. A merge cannot be undone.`);
  dialog(`Merge “${gone.name}”`, [field("Into", into), warning], { confirm: "Merge", submit });
}

function findExamples({ id, name }) {
  const text = h("textarea", { rows: 4, required: true, maxlength: 1000, dir: "auto" });
  const keep = h("input", { type: "checkbox", checked: true });
  const submit = async () => {
    if (keep.checked) await post(`classes/${id}/examples`, { text: text.value });
    location.assign(address("explore", { like: text.value }));
  };
  const content = [
    field("Type or paste a text of this class, or some words that it would use", text),
    h("label.check", keep, "Let the model learn from what I typed"),
    h("p.muted", "You will see the texts that are most like it, and can label those that fit."),
  ];
  dialog(`Find examples of “${name}”`, content, { confirm: "Show similar texts", submit });
}

async function showCatchAll() {
  if (isTagged) return;
  const classes = await getClasses();
  const chosen = classes.find((each) => each.catch_all)?.name ?? "";
  const save = (_, control) => send("PUT", "classes/catch-all", { class_id: chosenId(control) });
  const control = { id: "catch-all", "aria-describedby": "catch-all-note", onchange: saving(chosen, save) };
  $("#catch-all").replaceWith(classSelect(classes, chosen, control, "There is none"));
}

function item(each) {
  const save = (changes) => send("PATCH", `classes/${each.id}`, changes);
  const act = (words, run) => button("", words, run, { "aria-label": `${words} ${each.name}` });
  return h(
    "li.item",
    h("div", h("strong", named(each.name)), h("p.muted.small", h("bdi", each.description))),
    h(
      "div.row",
      h("span.muted.small.tally", `${count(each.labels, "label")}, ${count(each.rules, "rule")}`),
      !each.catch_all && act("Find examples", () => findExamples(each)),
      act("Edit", () => describe("Edit the class", each, save)),
      act(
        "Merge",
        action(() => merge(each)),
      ),
    ),
  );
}

const load = listing($("#classes"), {
  fetchPage: (paging) => get("classes", paging),
  item,
  loaded({ total }) {
    $("#known").hidden = !total;
    Promise.all([showCatchAll(), showDoubts()]).catch((error) => complain(error.message));
  },
  empty: "",
});

const add = (fields) => post("classes", fields);
$("#add").addEventListener("click", () => describe("Add a class", {}, add));
await offerTopics(load);
