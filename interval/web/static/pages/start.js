// A new project: a file, the classes and a budget.

import { post } from "../api.js";
import { $, budgetOf, button, field, fill, h } from "../dom.js";
import { action, dialog } from "../feedback.js";
import { fileChooser } from "../upload.js";

const rows = $("#classes");
let fromLabels = [];

function addRow({ name = "", description = "" } = {}) {
  const text = (label, value, placeholder) =>
    h("input", { "aria-label": label, value, placeholder, dir: "auto", autocomplete: "off" });
  const remove = () => {
    row.remove();
    $("#add-class").focus();
  };
  const row = h(
    "div.class-row",
    text("Class name", name, "Name"),
    text("Description", description, "What its texts are about"),
    button(".quiet", "✕", remove, { "aria-label": "Remove this class" }),
  );
  rows.append(row);
  return row;
}

function typedClasses() {
  const read = ({ children: [name, about] }) => ({ name: name.value, description: about.value });
  return [...rows.children].map(read).filter((each) => (each.name + each.description).trim());
}

function showClasses(classes) {
  fill(rows);
  classes.forEach((each) => addRow(each));
  while (rows.children.length < 2) addRow();
}

function paste() {
  const box = h("textarea", { rows: 10, placeholder: "billing: about invoices and payments" });
  const submit = () => {
    const lines = box.value.split("\n").filter((line) => line.trim());
    const parts = lines.map((line) => /^(.*?)(?:(?:\t|: )(.*))?$/s.exec(line.trim()));
    const pasted = parts.map(([, name, description]) => ({ name, description }));
    showClasses([...typedClasses(), ...pasted]);
  };
  const label =
    "One class on each line. A description may follow a colon, or be in a second column.";
  dialog("Paste a list of classes", field(label, box), { confirm: "Add them", submit });
}

const file = fileChooser((preview) => {
  $("#rest").hidden = !preview;
  if (!preview || String(preview.classes) === String(fromLabels)) return;
  // Another label column replaces the classes that the last one brought, but none that was typed.
  const kept = typedClasses().filter((each) => each.description || !fromLabels.includes(each.name));
  fromLabels = preview.classes;
  const fresh = fromLabels.filter((name) => !kept.some((each) => each.name === name));
  showClasses([...kept, ...fresh.map((name) => ({ name }))]);
});

async function start() {
  if ($("#rest").hidden) return;
  const classes = typedClasses();
  if (classes.length < 2) throw new Error("Name at least two classes.");
  await file.send("project", { classes });
  // The project exists now. Should this fail, the next page asks for a budget itself.
  await post("sessions", budgetOf($("#start"))).catch(() => null);
  location.reload();
}

showClasses([]);
$("#add-class").addEventListener("click", () => addRow().firstChild.focus());
$("#paste-classes").addEventListener("click", paste);
$("#start").addEventListener("submit", action(start));
