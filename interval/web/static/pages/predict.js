// The box for trying a text.

import { post } from "../api.js";
import { shareBars } from "../charts.js";
import { $, fill, h, named, percent } from "../dom.js";
import { action } from "../feedback.js";

const form = $("#try");

async function classify() {
  const { predictions } = await post("predict", { texts: [form.elements.text.value] });
  const [{ label, confidence, probabilities }] = predictions;
  const likeliest = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
  const verdict = h("p.sentence", h("strong", named(label)), `, ${percent(confidence)} sure`);
  fill($("#tried"), h("div.stack.tight", verdict, shareBars(likeliest.slice(0, 5))));
}

form.addEventListener("submit", action(classify));
