// The downloads, comparing with an earlier one, the operating point, and the box for trying a text.

import { download } from "../api.js";
import { offerComparison } from "../comparison.js";
import { action } from "../feedback.js";
import { showOperatingPoint } from "../operating.js";
import "./predict.js";

for (const each of document.querySelectorAll("[data-download]")) {
  each.addEventListener(
    "click",
    action(() => download(each.dataset.download)),
  );
}

offerComparison();
action(() => showOperatingPoint())();
