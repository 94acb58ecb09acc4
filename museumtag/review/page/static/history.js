// Every batch of decisions in the run folder, whenever it was made, and taking one back.

import { deliberate } from "./gestures.js";
import { go, takeBack } from "./navigation.js";
import { here } from "./place.js";
import { allSaved } from "./saving.js";
import { travel } from "./screen.js";
import { ask } from "./server.js";
import { button, byId } from "./widgets.js";

const dialog = byId("batches");
const singles = byId("singles");
const when = date => new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const openHistory = () =>
  travel(async () => {
    await allSaved();
    await list();
    fill(byId("taken-back"));
    if (!dialog.open) dialog.showModal();
  });

/** The newest batches, or with `below` the next ones after those listed. */
async function list(below) {
  const { batches, more } = await ask("batches", { singles: singles.checked ? "yes" : "", below: below ?? "" });
  const rows = batches.map(row);
  const root = dialog.querySelector("ol");
  if (below === undefined) {
    fill(
      root,
      rows.length ? rows : el("li.soft", singles.checked ? "Nothing has been decided yet." : "No batches yet."),
    );
  } else {
    root.append(...rows);
    rows[0].querySelector("button").focus();
  }
  fill(byId("earlier"), more && button("earlier", "Earlier", () => travel(() => list(batches.at(-1).batch))));
}

function row({ batch, date, reviewer, what, stands }) {
  const undo = deliberate(
    () =>
      stands &&
      travel(async () => {
        await takeBack(batch);
        stands = false;
        Object.assign(control, { textContent: "Taken back", ariaDisabled: true });
        await go(here());
      }),
  );
  const control = button(`batch ${batch}`, stands ? "Take back" : "No longer stands", stands && undo);
  return el(
    "li.spread",
    el("div", el("p", { dir: "auto" }, what), el("p.small.soft", [when(date), reviewer].filter(Boolean).join(" · "))),
    control,
  );
}

singles.addEventListener("change", openHistory);
