// What follows the last item of a list.

import { toOverview } from "./navigation.js";
import { takeInAnswers } from "./overview.js";
import { list, place } from "./place.js";
import { applyCommand, button } from "./widgets.js";

export function ending(back) {
  const { stage, search } = place.filters;
  const any = list.items.length > 0;
  const asked = stage === "questions" && any;
  const nodes = el(
    "div.empty",
    el(
      "h2",
      asked
        ? "That was the last question"
        : any
          ? "That was the last of these"
          : search
            ? "Nothing was found"
            : "Nothing passes these filters",
    ),
    el(
      "div.actions",
      any && button("back", "Back", back, { key: "←" }),
      asked && button("take in", "Take in my answers", takeInAnswers, { style: "primary" }),
      button("overview", "See what is left", toOverview, { key: "O" }),
    ),
    any && !asked && [el("p", "When you have finished, write out what you accepted:"), applyCommand()],
  );
  return { name: "ending", nodes, keys: { ArrowLeft: any && back } };
}
