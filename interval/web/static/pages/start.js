// A new project: a file, the classes and a budget.

import { address, post } from "../api.js";
import { $, budgetOf, button, field, fill, h } from "../dom.js";
import { action, dialog } from "../feedback.js";
import { fileChooser } from "../upload.js";

const PAUSE_MS = 200;
const rows = $("#classes");
const catchAll = $("#catch-all");
let [fromLabels, chosenRow, recognising] = [[], undefined, null];

function addRow({ name = "", description = "", label = null } = {}) {
  const text = (words, value, placeholder) =>
    h("input", { "aria-label": words, value, placeholder, dir: "auto", autocomplete: "off" });
  const remove = () => {
    row.remove();
    showCatchAll();
    $("#add-class").focus();
  };
  const row = h(
    "div.class-row",
    { "data-label": label }, // what the file calls it, whatever she renames it to
    text("Class name", name, "Name"),
    text("Description", description, "What its texts are about"),
    button(".quiet", "✕", remove, { "aria-label": "Remove this class" }),
  );
  rows.append(row);
  return row;
}

function typedRows() {
  const read = ({ children: [name, about], dataset: { label } }) => ({
    name: name.value,
    description: about.value,
    label,
  });
  return [...rows.children].map(read).filter((each) => (each.name + each.description).trim());
}

const typedClasses = () => typedRows().map(({ name, description }) => ({ name, description }));

/** Enter moves on, as in a spreadsheet. Only the button starts the project. */
function moveOn(event) {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
  if (event.target.type === "file") return;
  event.preventDefault();
  const fields = [...rows.querySelectorAll("input")];
  if (!fields.includes(event.target)) return;
  (fields[fields.indexOf(event.target) + 1] ?? addRow().firstChild).focus();
}

/** Follows the classes as they are typed. Until she chooses, the server recognises the catch-all.
 * Her choice is a row, so that it outlasts a change of name. */
function showCatchAll() {
  const named = [...rows.children].filter((row) => row.firstChild.value.trim());
  const names = named.map((row) => row.firstChild.value);
  const shown = chosenRow === undefined ? catchAll.value : chosenRow?.firstChild.value;
  const options = names.map((name) => new Option(name, name, false, name === shown));
  fill(catchAll, new Option("There is none", ""), options);
  catchAll.onchange = () => (chosenRow = named[catchAll.selectedIndex - 1] ?? null);
  if (chosenRow !== undefined) return;
  clearTimeout(recognising);
  const turn = (recognising = setTimeout(async () => {
    const said = await post("classes/preview", { classes: typedClasses() }).catch(() => null);
    if (turn === recognising && chosenRow === undefined) catchAll.value = said?.catch_all ?? "";
  }, PAUSE_MS));
}

function showClasses(classes) {
  const chosen = chosenRow?.firstChild.value;
  fill(rows);
  for (const each of classes) {
    const row = addRow(each);
    if (each.name === chosen) chosenRow = row;
  }
  while (rows.children.length < 2) addRow();
  showCatchAll();
}

function paste() {
  const box = h("textarea", { rows: 10, placeholder: "billing: about invoices and payments" });
  const submit = () => {
    const lines = box.value.split("\n").filter((line) => line.trim());
    const parts = lines.map((line) => /^(.*?)(?:(?:\t|: )(.*))?$/s.exec(line.trim()));
    const pasted = parts.map(([, name, description]) => ({ name, description }));
    showClasses([...typedRows(), ...pasted]);
  };
  const label = "One class on each line. A description may follow a colon, or be in a second column.";
  dialog("Paste a list of classes", field(label, box), { confirm: "Add them", submit });
}

const kind = $("#start").elements.kind;
const file = fileChooser((preview) => {
  $("#rest").hidden = !preview;
  if (preview) kind.value = preview.multi_label ? "tags" : "one";
  $("#one-class").hidden = kind.value === "tags";
  if (!preview || String(preview.classes) === String(fromLabels)) return;
  // Another label column replaces the classes that the last one brought, but none that was typed.
  const kept = typedRows().filter((each) => each.description || !fromLabels.includes(each.name));
  fromLabels = preview.classes;
  const fresh = fromLabels.filter((name) => !kept.some((each) => [each.name, each.label].includes(name)));
  showClasses([...kept, ...fresh.map((name) => ({ name, label: name }))]);
});

/** Makes the project. When `finding`, it needs no classes, and its topics are shown next. */
async function start(finding) {
  if ($("#rest").hidden) return;
  const classes = typedClasses();
  if (classes.length < 2 && !finding) throw new Error("Name at least two classes, or have some found.");
  const multi_label = kind.value === "tags";
  const choice = multi_label || chosenRow === undefined ? {} : { catch_all: catchAll.value || null };
  const fromFile = typedRows().filter(({ label }) => label);
  const renamed = Object.fromEntries(fromFile.map(({ label, name }) => [label, name]));
  const lone = classes.length === 1 && classes.pop(); // a project is made with none, or with several
  await file.send("project", { classes, renamed, multi_label, ...(classes.length && choice) });
  if (lone) await post("classes", lone);
  if (finding) return location.assign(address("classes", { topics: true }));
  // The project exists now. Should this fail, the next page asks for a budget itself.
  await post("sessions", budgetOf($("#start"))).catch(() => null);
  location.reload();
}

showClasses([]);
$("#kind").addEventListener("change", () => file.readAsTags(kind.value === "tags"));
rows.addEventListener("input", showCatchAll);
$("#start").addEventListener("keydown", moveOn);
$("#add-class").addEventListener("click", () => addRow().firstChild.focus());
$("#paste-classes").addEventListener("click", paste);
$("#start").addEventListener(
  "submit",
  action(() => start(false)),
);
$("#find-classes").addEventListener(
  "click",
  action(() => start(true)),
);
