// The files that were added: how each differs from what was taught, and adding or removing one.

import { address, get, getClasses, send } from "../api.js";
import { range } from "../charts.js";
import { $, button, count, fill, h, named, percent, table, waiting } from "../dom.js";
import { action, dialog, notify } from "../feedback.js";
import { listing } from "../listing.js";
import { part } from "../reasons.js";
import { watchWork } from "../shell.js";
import { fileChooser } from "../upload.js";

const SHARES = 8;
const hasModel = (await getClasses()).length > 1;

function remove({ id, name, texts, answers }) {
  const submit = async () => {
    await send("DELETE", `batches/${id}`);
    watchWork();
    await load();
  };
  const also = answers ? `, with ${count(answers, "answer")} about them` : "";
  const words = h("p", `Its ${count(texts, "text")} will go${also}. This cannot be undone.`);
  dialog(`Remove ${name}?`, words, { confirm: "Remove", submit });
}

function likeness({ unlike, usual, shifted, summary }) {
  if (!unlike) return h("p.muted", summary);
  const advice = shifted
    ? "The model may do badly on these. Look for a missing class, teach a little more, and audit them."
    : "That is no clear sign of a change.";
  return h(
    shifted ? "div.banner.warn" : "div.banner",
    h(
      "div",
      h("p", h("span.big", percent(unlike.value)), ` unlike anything taught (${range(unlike)})`),
      h("p.small", `About ${percent(usual)} is usual. ${advice}`),
    ),
  );
}

function differences(shift) {
  const row = ({ label, before, now, moved }) => [
    named(label),
    percent(before),
    [percent(now), " ", moved && h("span.tag.good", now > before ? "up" : "down")],
  ];
  const heads = ["Predicted", "Taught texts", "This batch"];
  const shown = shift.shares.filter((share, at) => share.moved || at < SHARES);
  const examples = shift.examples.map((text) => h("li.text", { dir: "auto" }, text));
  return [
    likeness(shift),
    h(
      "div.plots",
      part("Class shares", table("Class shares", heads, shown.map(row))),
      examples.length > 0 && part("The most unlike", h("ul.examples.small", examples)),
    ),
  ];
}

function audited({ accuracy }) {
  const figure = `audit: ${percent(accuracy.value)} right (${range(accuracy)}, of ${accuracy.total})`;
  return accuracy.total ? figure : "not audited";
}

function item(batch, at) {
  const { id, name, texts, removable, first_id: first } = batch;
  const [report, audit] = [h("div.stack"), h("span")];
  const labelled = (words) => ({ "aria-label": `${words} ${name}` });
  const link = (words, page) =>
    h("a.button", { href: address(page, { batch: name }), ...labelled(words) }, words);
  const check = async () => {
    fill(report, waiting("Comparing it with what was taught…"));
    const shift = await get(`batches/${id}/shift`).finally(() => fill(report));
    fill(report, differences(shift));
  };
  if (hasModel) get("audit", { batch: name }).then((result) => fill(audit, audited(result)), Boolean);
  // The newest is the one that she has come about.
  if (hasModel && at === 0 && first > 0) action(check)();
  const controls = h(
    "div.row",
    hasModel && button("", "Check", action(check), labelled("Check")),
    link("Topics", "classes"),
    hasModel && link("Audit", "audit"),
    removable && button(".quiet", "Remove", () => remove(batch), labelled("Remove")),
  );
  const about = h("div", h("h2", h("bdi", name)), h("p.meta", h("span", count(texts, "text")), audit));
  return h("li.stack", h("div.item", about, controls), report);
}

const load = listing($("#batches"), { fetchPage: (paging) => get("batches", paging), item, empty: "" });
const file = fileChooser((preview) => {
  $("#rest").hidden = !preview;
  $("#rest button").textContent = preview?.repeated ? "Add them a second time" : "Add these texts";
});

async function add() {
  if ($("#rest").hidden) return;
  const name = $("#more").elements.batch;
  const { texts } = await file.send("project/texts", { batch: name.value.trim() || null });
  notify(`Added ${count(texts, "text")}.`);
  name.value = "";
  file.clear();
  watchWork();
  await load(0);
  scrollTo(0, 0);
}

$("#more").addEventListener("submit", action(add));
