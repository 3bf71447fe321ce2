// Totals, plots, the hint, the audit, and scoring against a file.

import { get } from "../api.js";
import { accuracy, bar, intervalBar, linePlot, range } from "../charts.js";
import { $, fill, h, named, number, percent, table, waiting } from "../dom.js";
import { showDoubts } from "../doubts.js";
import { offerEvaluation } from "../evaluation.js";

const LINES = 6;
const AGAIN_MS = 5000;
const HEADLINES = {
  early: "Just started.",
  missing: "Some classes need more examples.",
  changing: "Still learning.",
  unproven: "Too early to stop.",
  settled: "The predictions have settled.",
};

function totals({ texts, labels, rules, audited }) {
  const tiles = { Texts: texts, Labels: labels, "Rules in use": rules, "Audit labels": audited };
  const tile = ([name, value]) => h("div.card", h("dt", name), h("dd", number(value)));
  fill($("#totals"), Object.entries(tiles).map(tile));
}

function plots({ classes, points, step, hint, partial }) {
  const answers = points.map((point) => point.answers);
  const plot = (title, note, series) => {
    const drawn = linePlot(title, answers, series);
    return h("section.card.stack.tight", h("h2", title), h("p.muted.small", note), drawn);
  };
  const one = (name, field) => [{ name, values: points.map((point) => point[field]) }];
  const shares = classes
    .map((name, at) => ({ name, values: points.map((point) => point.shares[at]) }))
    .sort((a, b) => b.values.at(-1) - a.values.at(-1));
  const largest = classes.length > LINES ? `The ${LINES} largest` : "Each class";
  const words = h("p", h("strong", HEADLINES[hint.stage]), ` ${hint.text}`);
  const basis = "These figures rest on the texts read so far, and update by themselves.";
  fill($("#hint"), h("div.banner", h("div", words, partial && h("p.small", basis))));
  fill(
    $("#plots"),
    plot("Change", `Texts reclassified in ${step} answers.`, one("Changed", "change")),
    plot("Rule coverage", "Texts that some rule matches.", one("Covered", "coverage")),
    plot("Class shares", `${largest}, as predicted.`, shares.slice(0, LINES)),
  ).hidden = false;
}

function byClass({ classes, points }, status, audit) {
  const shares = points.at(-1).shares;
  const measured = (estimate) =>
    estimate?.total
      ? [
          intervalBar(estimate),
          percent(estimate.value),
          h("div.muted.small", `${range(estimate)}, of ${estimate.total}`),
        ]
      : h("span.muted", "not measured");
  const rows = classes.map((name, at) => [
    named(name),
    [bar(shares[at] / Math.max(...shares)), percent(shares[at])],
    number(status.labels_by_class[name] ?? 0),
    measured(audit.precision[name]),
    measured(audit.recall[name]),
  ]);
  const heads = ["Class", "Predicted share", "Labels", "Precision", "Recall"];
  fill($("#by-class > div"), table("Figures by class", heads, rows));
  fill($("#by-class h2"), "By class ", audit.out_of_date && h("span.tag.bad", "out of date"));
  $("#by-class").hidden = false;
}

async function show() {
  const status = await get("status");
  totals(status);
  if (status.classes.length < 2) {
    const none = "There is no progress to show until there are two classes.";
    return fill($("#hint"), h("p.banner", none));
  }
  if (!$("#accuracy").children.length) fill($("#accuracy"), waiting("Scoring the model…"));
  const [progress, audit] = [get("progress"), get("audit")];
  audit.then((result) => fill($("#accuracy"), accuracy(result)));
  plots(await progress);
  byClass(await progress, status, await audit);
  await showDoubts();
  if ((await progress).partial) setTimeout(show, AGAIN_MS);
}

offerEvaluation();
await show();
