// Scoring the model against a labelled file.

import { intervalBar, range } from "./charts.js";
import {
  $,
  button,
  count,
  fill,
  h,
  isTagged,
  labelled,
  named,
  number,
  percent,
  table,
  waiting,
} from "./dom.js";
import { action } from "./feedback.js";
import { part } from "./reasons.js";
import { fileChooser } from "./upload.js";

const [MATRIX_CLASSES, PAIRS, MISTAKES] = [12, 15, 10];
const asShare = ({ value, low, high, total }) => ({
  value: value / 100,
  low: low / 100,
  high: high / 100,
  total,
});
const name = (said) => named(said || "no tag");

function byClass({ classes }) {
  const figure = (given) => {
    const share = asShare(given);
    return given.total ? [intervalBar(share), percent(share.value), h("div.muted.small", range(share))] : "–";
  };
  const row = ([label, { precision, recall }]) => [
    named(label),
    number(recall.total),
    figure(precision),
    figure(recall),
  ];
  const heads = [isTagged ? "Tag" : "Class", "Texts", "Precision", "Recall"];
  return table("The file’s figures by class", heads, Object.entries(classes).map(row));
}

/** The whole matrix, or its largest cells if it would not fit. `pick` shows a cell's mistakes. */
function confusion({ classes, confusion: given }, pick) {
  const cells = Object.entries(given).flatMap(([a, row]) => Object.entries(row).map(([b, n]) => [a, b, n]));
  const names = [...Object.keys(classes), ...(isTagged ? [""] : [])];
  const cell = (a, b) => {
    const texts = cells.find((each) => each[0] === a && each[1] === b)?.[2];
    if (!texts || a === b) return h("span.muted", texts ? number(texts) : "·");
    const label = { "aria-label": `${count(texts, "text")} of ${a || "no tag"} taken for ${b || "no tag"}` };
    return button(".link", number(texts), () => pick([a, b]), label);
  };
  if (names.length <= MATRIX_CLASSES) {
    const rows = names.map((a) => [name(a), ...names.map((b) => cell(a, b))]);
    return table("Confusion matrix", ["Label ↓ Got →", ...names.map(name)], rows);
  }
  const largest = cells.filter(([a, b]) => a !== b).sort((x, y) => y[2] - x[2]);
  const rows = largest.slice(0, PAIRS).map(([a, b]) => [name(a), name(b), cell(a, b)]);
  return table("Commonest confusions", ["Label", "Taken for", "Texts"], rows);
}

/** Whether a mistake counts in this cell of the matrix. */
function isIn({ label, predicted }, [a, b]) {
  const only = (these, those) => [these].flat().filter((each) => ![those].flat().includes(each));
  const has = (names, wanted) => (wanted ? names.includes(wanted) : !names.length);
  return has(only(label, predicted), a) && has(only(predicted, label), b);
}

function mistake({ row, text, label, predicted, confidence, source }) {
  const sure = source === "model" && `, ${percent(confidence)}`;
  const about = h(
    "p.meta",
    h("span.tag.good", "yours: ", labelled(label)),
    h("span.tag.bad", `${source}: `, labelled(predicted), sure),
    h("span", `row ${number(row)}`),
  );
  return h("li", h("p.text", { dir: "auto" }, text.length > 600 ? `${text.slice(0, 600)}…` : text), about);
}

function report(result) {
  const {
    accuracy,
    accuracy_interval: [low, high],
    macro_f1,
    micro_f1,
    scored,
    taught,
    unlabelled,
  } = result;
  const mistakes = h("div.stack.tight", { tabindex: -1 });
  const list = (pair = null, most = MISTAKES) => {
    const found = result.mistakes.filter((each) => !pair || isIn(each, pair));
    const which = pair ? [": ", name(pair[0]), " taken for ", name(pair[1])] : ", the surest first";
    const more = found.length > most && button("", "Show more", () => list(pair, 3 * most));
    const title = h("h3", count(found.length, "mistake"), found.length > 0 && which);
    const rest = h("div.row", more, pair && button(".quiet", "Show all mistakes", () => list()));
    fill(mistakes, title, h("ul.examples", found.slice(0, most).map(mistake)), rest);
  };
  list();
  const interval = range({ low: low / 100, high: high / 100 });
  const left = [
    taught && `${number(taught)} that the model was taught`,
    unlabelled && `${number(unlabelled)} without a label`,
  ];
  return [
    h(
      "div",
      h(
        "p",
        h("span.big", percent(accuracy / 100)),
        ` ${isTagged ? "get exactly their tags" : "accurate"} (95% interval: ${interval})`,
      ),
      h(
        "p.muted",
        `On ${count(scored, "row")}. Macro-F1 ${macro_f1.toFixed(1)}.`,
        isTagged && ` Micro-F1 ${micro_f1.toFixed(1)}.`,
        left.some(Boolean) && ` Left out: ${left.filter(Boolean).join(", and ")}.`,
      ),
    ),
    result.notes.map((note) => h("p.banner.warn.small", note)),
    byClass(result),
    part(
      "What is taken for what",
      confusion(result, (pair) => list(pair) ?? mistakes.focus()),
    ),
    mistakes,
  ];
}

export function offerEvaluation() {
  const file = fileChooser((preview) => {
    $("#rest").hidden = !preview;
    fill($("#evaluation"));
  }, true);
  const score = async () => {
    if ($("#rest").hidden) return;
    fill($("#evaluation"), waiting("Scoring the model…"));
    const result = await file.send("evaluate").finally(() => fill($("#evaluation")));
    fill($("#evaluation"), report(result)).focus();
  };
  $("#evaluate").addEventListener("submit", action(score));
}
