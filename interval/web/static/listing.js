// A list that is fetched a page at a time.

import { button, fill, h, number, waiting } from "./dom.js";
import { complain, saved } from "./feedback.js";

const FOCUSABLE = "button, select, input, a";
const AGAIN_MS = 1000;
const HANDS_OFF_MS = 2000;

/** `fetchPage` takes the paging parameters and `item` draws one. A page that is `unfinished` is
 * fetched again until it is not. Gives `load(offset)`, which stays on the present page if it is
 * given no offset. */
export function listing(element, options) {
  const { fetchPage, item, empty, loaded = () => {}, unfinished = () => false } = options;
  const limit = options.limit ?? 25;
  let [offset, asked, touched, drawn, timer] = [0, 0, -Infinity, null, null];
  for (const kind of ["pointermove", "pointerdown", "keydown", "change"]) {
    element.addEventListener(kind, () => (touched = performance.now()));
  }
  // Drawing the list again under someone's hand would make her choose what she did not mean.
  const inUse = () =>
    performance.now() - touched < HANDS_OFF_MS ||
    document.querySelector("dialog[open]") ||
    (CSS.supports("selector(:open)") && element.querySelector("select:open"));
  fill(element, waiting("Loading…")).tabIndex = -1;

  /** Where the next page starts. Items that she has changed may have left the list since. */
  async function following(items) {
    await saved();
    const now = options.keyOf && (await fetchPage({ offset, limit }).catch(() => null));
    if (!now) return offset + limit;
    const seen = new Set(items.map(options.keyOf));
    const unseen = now.items.findIndex((each) => !seen.has(options.keyOf(each)));
    return offset + (unseen < 0 ? limit : unseen);
  }

  function pager({ total, items }) {
    const turn = (words, to) => {
      const go = async () => {
        await load(to > offset ? await following(items) : to);
        element.focus();
        element.scrollIntoView();
      };
      return button("", words, go, { disabled: to === offset || to >= total });
    };
    const shown = `${number(offset + 1)}–${number(offset + items.length)} of ${number(total)}`;
    const [back, on] = [turn("Previous", offset && Math.max(0, offset - limit)), turn("Next", offset + limit)];
    return h("div.pager", back, h("span.muted.small", shown), on);
  }

  function draw(page) {
    // Someone at the keyboard keeps their place when the list is drawn again.
    const place = [...element.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    const list = h("ul.card.list", page.items.map(item));
    fill(element, page.total ? list : h("p.card.empty", empty), page.total > limit && pager(page));
    if (place >= 0) (element.querySelectorAll(FOCUSABLE)[place] ?? element).focus();
  }

  async function load(to = offset, byItself = false) {
    const turn = ++asked;
    const again = () => (timer = setTimeout(load, AGAIN_MS, offset, true));
    clearTimeout(timer);
    element.setAttribute("aria-busy", !byItself);
    try {
      const page = await fetchPage({ offset: to, limit });
      if (turn !== asked) return;
      if (byItself && inUse()) return again();
      if (to > 0 && !page.items.length) return await load(Math.max(0, to - limit));
      offset = to;
      if (!byItself || drawn !== JSON.stringify(page)) draw(page);
      drawn = JSON.stringify(page);
      loaded(page);
      if (unfinished(page)) again();
    } catch (error) {
      if (turn !== asked) return;
      if (byItself && error.status !== 401) return again();
      element.querySelector(".waiting")?.remove();
      complain(error.message);
    }
    element.setAttribute("aria-busy", "false");
  }

  load();
  return load;
}
