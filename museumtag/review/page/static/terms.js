// Each column's terms, commonest first. They are held here so that what Tab completes never lags behind her typing.

import { ask } from "./server.js";

const MOST_COMPLETIONS = 6;
const columns = new Map();
const asked = new Map();
const loosely = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

export function loadTerms(column) {
  const keep = ({ terms, ...list }) =>
    columns.set(column, { ...list, terms: new Map(terms.map(term => [term, loosely(term)])) });
  if (!asked.has(column))
    asked.set(
      column,
      ask("terms", { column }).then(keep, () => asked.delete(column)),
    );
  return asked.get(column);
}

export function learn(column, cell) {
  const { terms, separator } = columns.get(column) ?? {};
  for (const term of separator ? cell.split(separator) : [cell]) terms?.set(term.trim(), loosely(term));
}

/** Whole cells that go on from `typed`. In a list, only the last value is completed. */
export function complete(column, typed) {
  const { terms = [], separator, joiner } = columns.get(column) ?? {};
  const cut = separator ? typed.lastIndexOf(separator) : -1;
  const start = cut < 0 ? "" : typed.slice(0, cut).trim() + joiner;
  const wanted = loosely(cut < 0 ? typed : typed.slice(cut + separator.length));
  const [same, starting, holding] = [[], [], []];
  for (const [term, loose] of terms) {
    if (loose.includes(wanted)) (loose === wanted ? same : loose.startsWith(wanted) ? starting : holding).push(term);
  }
  return same
    .concat(starting, holding)
    .slice(0, MOST_COMPLETIONS)
    .map(term => start + term);
}
