// Choosing a file, seeing how it is read, and saying which columns to use.

import { upload } from "./api.js";
import { $, count, field, fill, h, select, waiting } from "./dom.js";

const PROMPT = "Choose a file, or drop it here";
const EACH = "\n"; // in place of a column's name, which is never that
const BLANKS = [
  ["", "Work it out"],
  ["true", "The text has no tag"],
  ["false", "Not labelled yet"],
];

function sample({ columns, sample: rows, text_columns: chosen }) {
  const cell = (tag, text, at) =>
    h(chosen.includes(columns[at]) ? `${tag}.chosen` : tag, { dir: "auto" }, text);
  const row = (tag, cells) =>
    h(
      "tr",
      cells.map((text, at) => cell(tag, text, at)),
    );
  const body = h(
    "tbody",
    rows.map((cells) => row("td", cells)),
  );
  const region = { tabindex: 0, role: "region", "aria-label": "The file’s first rows" };
  return h("div.scroll.sample", region, h("table", h("thead", row("th", columns)), body));
}

/** Runs the upload macro. `changed` gets each preview, or null while there is no usable one. A file
 * for `scoring` must have labels, and is not added. */
export function fileChooser(changed, scoring = false) {
  const [input, shown] = [$("#file"), $("#file-preview")];
  let [columns, asked, tagged] = [{}, 0, null];

  const options = () => ({
    ...columns,
    header: JSON.parse($("#header").value || "null"),
    sheet: $("#sheet").value.trim() || null,
    encoding: $("#encoding").value.trim() || null,
  });

  function draw(preview) {
    columns.text_columns = preview.text_columns;
    const tick = (name, at) => {
      const onchange = () => {
        const ticked = preview.columns.filter((_, place) => $(`#column-${place}`).checked);
        columns.text_columns = ticked;
        // With none ticked the server would choose again, just as the user is about to.
        if (ticked.length) read();
        else changed(null);
      };
      const checked = preview.text_columns.includes(name);
      const box = h("input", { id: `column-${at}`, type: "checkbox", checked, onchange });
      return h("label.check", box, h("bdi", name));
    };
    const names = [["", scoring ? "Work it out" : "None"], ...preview.columns.map((name) => [name, name])];
    const flags = preview.flag_columns.filter((name) => !preview.text_columns.includes(name));
    const optional = (kind, words, more = []) => {
      const onchange = ({ target }) => {
        columns[`${kind}_column`] = target.value === EACH ? flags : target.value || null;
        read();
      };
      const [control, value] = [{ id: `${kind}-column`, onchange }, columns[`${kind}_column`]];
      return field(words, select([...names, ...more], Array.isArray(value) ? EACH : value, control));
    };
    const flag = (name, at) => {
      const onchange = () => {
        columns.label_column = flags.filter((_, place) => $(`#flag-${place}`).checked);
        read();
      };
      const checked = columns.label_column.includes(name);
      const disabled = checked && columns.label_column.length <= 2;
      return h(
        "label.check",
        h("input", { id: `flag-${at}`, type: "checkbox", checked, disabled, onchange }),
        h("bdi", name),
      );
    };
    const blanks = ({ target }) => {
      columns.blank_is_none = JSON.parse(target.value || "null");
      read();
    };
    const known = [
      optional(
        "label",
        scoring ? "The true labels" : "Labels that you already have",
        flags.length > 1 ? [[EACH, "A column for each tag"]] : [],
      ),
      preview.blanks &&
        !scoring &&
        field(
          "A blank cell means",
          select(BLANKS, String(columns.blank_is_none ?? ""), { id: "blanks", onchange: blanks }),
        ),
      !scoring && optional("guess", "Guesses from another system"),
    ];
    const legend = h("legend", "Which column holds the texts? Tick several to join them.");
    fill(
      shown,
      h("p.muted", { role: "status" }, `${count(preview.rows, "row")}. These are the first:`),
      sample(preview),
      h("fieldset", legend, h("div.row.ticks", preview.columns.map(tick))),
      preview.columns.length > 1 && h("div.row", known),
      Array.isArray(columns.label_column) &&
        h("fieldset", h("legend", "Which columns are tags?"), h("div.row.ticks", flags.map(flag))),
      !scoring && preview.notes.map((note) => h("p.banner.warn.small", note)),
    );
  }

  function offerSheets(names) {
    const onchange = ({ target }) => {
      $("#sheet").value = target.value;
      read(true);
    };
    const options = [["", "Choose one…"], ...names.map((name) => [name, name])];
    const words = "This file has several tables. Which holds the texts?";
    fill($("#sheets"), field(words, select(options, "", { onchange }))).hidden = false;
  }

  /** What was said of the last file does not hold for the next. */
  function startOver() {
    for (const id of ["#header", "#sheet", "#encoding"]) $(id).value = "";
    $("#sheets").hidden = true;
    read(true);
  }

  async function read(fresh = false) {
    const [file, turn, focused] = [input.files[0], ++asked, document.activeElement.id];
    if (fresh) {
      columns = {};
      fill(shown, file && waiting("Reading the file…"));
      fill($("label[for=file]"), file?.name ?? PROMPT);
      $("#reading").hidden = !file;
      changed(null);
    }
    if (!file) return;
    try {
      if (file.size > $("#upload").dataset.limit) throw new Error("This file is too large.");
      const preview = await upload("files/preview", file, { ...options(), multi_label: tagged });
      if (turn !== asked) return;
      draw(preview);
      document.getElementById(focused)?.focus();
      changed(preview.text_columns.length ? preview : null);
    } catch (error) {
      if (turn !== asked) return;
      shown.querySelectorAll(".waiting, .bad").forEach((stale) => stale.remove());
      if (error.choices) offerSheets(error.choices);
      else shown.append(h("p.banner.bad", { role: "alert" }, error.message));
      changed(null);
    }
  }

  input.addEventListener("change", startOver);
  $("#reading").addEventListener("change", () => read(true));
  if (input.files.length) read(true); // chosen before this script ran
  return {
    send: (path, more) => upload(path, input.files[0], { ...options(), ...more }),
    readAsTags(chosen) {
      tagged = chosen;
      read();
    },
    clear() {
      input.value = "";
      startOver();
    },
  };
}
