// Small plots of shares, drawn as SVG and as bars.

import { address } from "./api.js";
import { count, dress, h, isTagged, named, number, percent, table } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [300, 170, 34, 32];
const SVG = "http://www.w3.org/2000/svg";
const TOPS = [0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1];

const svg = (tag, attributes, ...children) => dress(document.createElementNS(SVG, tag), attributes, children);

function coloured(element, at) {
  element.style.color = `var(--plot-${at})`;
  return element;
}

function placed(element, left, width) {
  element.style.left = `${left * 100}%`;
  if (width != null) element.style.width = `${width * 100}%`;
  return element;
}

export const bar = (share) => h("span.bar", { "aria-hidden": "true" }, placed(h("i"), 0, share));

/** An estimate as a dot within its interval. */
export function intervalBar({ value, low, high }) {
  const marks = [placed(h("i"), low, high - low), placed(h("b"), value)];
  return h("span.bar.interval", { "aria-hidden": "true" }, marks);
}

/** Pairs of a class and its probability. */
export function shareBars(pairs) {
  const row = ([name, share]) => [named(name), bar(share), h("span", percent(share))];
  return h("div.shares", pairs.map(row));
}

export const range = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

/** An audit's result, with the texts that it stands for. */
export function accuracy({ accuracy: estimate, scope, out_of_date: dated, uncovered }) {
  if (!estimate.total) {
    const how = "Label some texts picked at random, and the model is scored on those.";
    return h("p.muted", `Not measured yet. ${how}`);
  }
  const { right, total, value } = estimate;
  const weighed =
    percent(value) !== percent(right / total) &&
    " Some kinds of text were drawn more often, and count for less in the figure.";
  const [batch] = uncovered.slice(-1);
  const again = h("a.button", { href: address("audit", { batch }) }, `Audit “${batch}”`);
  return h(
    "div.stack.tight",
    h(
      "p",
      h(dated ? "span.big.muted" : "span.big", percent(value)),
      ` ${isTagged ? "get exactly their tags" : "accurate"} (95% interval: ${range(estimate)}) `,
      dated && h("span.tag.bad", "out of date"),
    ),
    h("p.muted", `Right on ${number(right)} of ${count(total, "random text")} new to it.`, weighed),
    dated ? h("div.banner.warn", h("p", scope), again) : h("p.muted", scope),
  );
}

/** Up to six `series` of {name, values}, with a share or null for each of `along`. The `axis` has
 * a name, its ticks from first to last, and their wording. `over` draws more, given the x scale. */
function plot(title, axis, along, series, over = () => []) {
  const highest = Math.max(...series.flatMap(({ values }) => values));
  const top = TOPS.find((each) => each >= highest) ?? 1;
  const [first, last] = [axis.ticks[0], axis.ticks.at(-1)];
  const x = (value) => LEFT + ((WIDTH - LEFT - 8) * (value - first)) / (last - first);
  const y = (value) => 6 + (HEIGHT - BOTTOM - 6) * (1 - value / top);
  const label = (left, down, anchor, words) =>
    svg("text", { x: left, y: down, "text-anchor": anchor }, words);
  const grid = [0, top / 2, top].map((value) => [
    svg("line", { x1: LEFT, x2: x(last), y1: y(value), y2: y(value) }),
    label(LEFT - 6, y(value) + 4, "end", percent(value)),
  ]);
  const ticks = axis.ticks.map((at) => label(x(at), HEIGHT - BOTTOM + 15, "middle", axis.say(at)));
  const lines = series.map(({ values }, at) => {
    const points = values.flatMap((value, i) => (value == null ? [] : [[x(along[i]), y(value)]]));
    const dots = points.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5 }));
    return coloured(svg("g", {}, svg("polyline", { points: points.join(" ") }), dots), at);
  });
  const described = `A plot: ${title}. The figures are in the table below.`;
  const box = { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" };
  const name = label(x((first + last) / 2), HEIGHT - 2, "middle", axis.name.toLowerCase());
  const legend = series.map(({ name }, at) => h("li", coloured(h("i"), at), named(name)));
  const rows = along.map((place, at) => [
    axis.say(place),
    ...series.map(({ values }) => (values[at] == null ? "–" : percent(values[at]))),
  ]);
  const figures = table(title, [axis.name, ...series.map(({ name }) => name)], rows);
  return [
    svg("svg", { ...box, "aria-label": described }, grid, ticks, name, lines, over(x)),
    series.length > 1 && h("ul.legend", legend),
    h("details", h("summary.small", "Show as a table"), figures),
  ];
}

/** By the number of answers. */
export function linePlot(title, answers, series) {
  const last = Math.max(answers.at(-1), 1);
  const ticks = [...new Set([0, Math.round(last / 2), last])];
  return plot(title, { name: "Answers", ticks, say: number }, answers, series);
}

/** By `levels` from a half up. The `chosen` one is marked, and a click on another calls `pick`. */
export function sharePlot(title, name, levels, series, chosen, pick) {
  const band = (x, level) => {
    const place = { x: x(level) - 10, y: 0, width: 20, height: HEIGHT - BOTTOM + 4, rx: 4 };
    const kind = level === chosen ? "level chosen" : "level";
    return svg("rect", { ...place, class: kind, onclick: () => pick(level) });
  };
  const axis = { name, ticks: [0.5, 0.6, 0.7, 0.8, 0.9, 1], say: percent };
  return plot(title, axis, levels, series, (x) => levels.map((level) => band(x, level)));
}
