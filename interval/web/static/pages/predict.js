// The box for trying a text.

import { post } from "../api.js";
import { $, fill, h, labelled, percent } from "../dom.js";
import { action } from "../feedback.js";
import { reasons } from "../reasons.js";

const form = $("#try");

async function classify() {
  const text = form.elements.text.value;
  const cells = [...form.querySelectorAll("[data-column]")];
  const columns = Object.fromEntries(cells.map((cell) => [cell.dataset.column, cell.value]));
  fill($("#tried"));
  if (!text.trim()) throw new Error("Type a text to classify.");
  const why = await post("explain", { text, columns });
  const sure = why.source === "model" && `, ${percent(why.confidence)} sure`;
  const verdict = h("h2.sentence", h("strong", labelled(why.label)), sure);
  const review = why.review && h("p", "That is too unsure, so this text is marked for a person.");
  fill($("#tried"), h("div.stack", verdict, review, reasons(why.source, why)));
}

form.addEventListener("submit", action(classify));
