// Pointing out the descriptions that the labels contradict.

import { get } from "./api.js";
import { $, fill, h } from "./dom.js";

const REMEDY = "The model goes by your labels. Check both, and edit whichever is wrong.";

export async function showDoubts() {
  const { descriptions } = await get("classes/doubts");
  const said = descriptions.map(({ text }) => h("p", text));
  const banner = h("div.banner.warn", h("div", said, h("p.small", REMEDY)));
  fill($("#doubts"), banner).hidden = !said.length;
}
