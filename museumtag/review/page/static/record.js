// The evidence beside the picture: the object's own record, and catalogued objects that look like it.

import { marked } from "./widgets.js";

/** Cells that are quoted or that support the suggestion come first. */
export function record({ item, card, support }) {
  const rank = ({ column, spans }) => (spans[item] ? 0 : support.includes(column) ? 1 : 2);
  const cells = card.cells.toSorted((one, other) => rank(one) - rank(other));
  return (
    cells.length > 0 &&
    el(
      "div.record.scrolls",
      { tabindex: 0, role: "group", "aria-label": "In the catalogue", "data-focus": "record" },
      el(
        "dl.facts",
        cells.map(cell => [
          el("dt", heading(cell.column), rank(cell) === 1 && el("span.supports", "supports it")),
          el("dd", { dir: "auto" }, marked(cell.text, apart(cell.spans, item), item)),
        ]),
      ),
    )
  );
}

/** The spans in order. Where the words quoted for two blanks overlap, those of the current one are marked. */
function apart(spans, current) {
  const kept = [];
  for (const item of new Set([current, ...Object.keys(spans).map(Number)])) {
    const [start, end] = spans[item] ?? [];
    if (end && kept.every(([from, to]) => end <= from || to <= start)) kept.push([start, end, item]);
  }
  return kept.sort((one, other) => one[0] - other[0]);
}

export function lookalikes(item) {
  return (
    item.lookalikes.length > 0 &&
    el(
      "div.alike",
      el("h4", item.twin ? "The same picture is on" : "Catalogued look-alikes"),
      el(
        "div",
        item.lookalikes.map(({ name, title, value, thumbnail }) =>
          el(
            "figure",
            { title: [name, title, value].filter(Boolean).join(" · ") },
            thumbnail && picture(thumbnail, title),
            el(
              "figcaption",
              el(`p.${value && value === item.value ? "agrees" : ""}`, { dir: "auto" }, value || title),
              el("p.soft", name),
            ),
          ),
        ),
      ),
    )
  );
}
