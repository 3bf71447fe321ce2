// A list that is fetched a page at a time.

import { button, fill, h, number, waiting } from "./dom.js";
import { complain } from "./feedback.js";

const FOCUSABLE = "button, select, input, a";

/** `fetchPage` takes the paging parameters and `item` draws one. Gives `load(offset)`, which
 * stays on the present page if it is given no offset. */
export function listing(element, { fetchPage, item, empty, loaded = () => {}, limit = 25 }) {
  let [offset, asked] = [0, 0];
  fill(element, waiting("Loading…")).tabIndex = -1;

  function pager({ total, items }) {
    const turn = (words, to) => {
      const go = async () => {
        await load(to);
        element.focus();
        element.scrollIntoView();
      };
      return button("", words, go, { disabled: to < 0 || to >= total });
    };
    const shown = `${number(offset + 1)}–${number(offset + items.length)} of ${number(total)}`;
    const [back, on] = [turn("Previous", offset - limit), turn("Next", offset + limit)];
    return h("div.pager", back, h("span.muted.small", shown), on);
  }

  function draw(page) {
    // Someone at the keyboard keeps their place when the list is drawn again.
    const place = [...element.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    const list = h("ul.card.list", page.items.map(item));
    fill(element, page.total ? list : h("p.card.empty", empty), page.total > limit && pager(page));
    if (place >= 0) (element.querySelectorAll(FOCUSABLE)[place] ?? element).focus();
  }

  async function load(to = offset) {
    const turn = ++asked;
    element.setAttribute("aria-busy", "true");
    try {
      const page = await fetchPage({ offset: to, limit });
      if (turn !== asked) return;
      if (to > 0 && !page.items.length) return await load(Math.max(0, to - limit));
      offset = to;
      draw(page);
      loaded(page);
    } catch (error) {
      if (turn !== asked) return;
      element.querySelector(".waiting")?.remove();
      complain(error.message);
    }
    element.setAttribute("aria-busy", "false");
  }

  load();
  return load;
}
