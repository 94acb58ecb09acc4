// The first screen: what there is to do, in the order in which it pays.

import { deliberate } from "./gestures.js";
import { go, visit } from "./navigation.js";
import { place, ticks } from "./place.js";
import { allSaved } from "./saving.js";
import { show, travel } from "./screen.js";
import { ask, run } from "./server.js";
import { say, showProgress } from "./status.js";
import { applyCommand, button, byId, counted, plural, sum, toReview, track } from "./widgets.js";

const MOST_COLUMNS = 3;

export async function openOverview() {
  const overview = await ask("overview");
  // The sum of everything that could be looked at is no task for a day, so only what she has done is counted.
  showProgress(overview.progress, { left: false });
  show(() => overviewView(overview));
  // Enter then starts on what matters most.
  if (document.activeElement === byId("view")) byId("view").querySelector(".primary")?.focus({ preventScroll: true });
}

export const takeInAnswers = deliberate(() =>
  travel(async () => {
    say("Taking in your answers and filling the catalogue again…");
    await allSaved();
    run.edition = (await ask("answers", {}, {})).edition;
    ticks.clear();
    const { stages, bought } = await ask("overview");
    const asksMore = stages.some(({ name, counts }) => name === "questions" && toReview(counts));
    await go(asksMore ? { view: "object", filters: { stage: "questions", state: "unreviewed" } } : {});
    say(
      `${bought ? effectOf(bought) : "Your answers were taken in"}. ${asksMore ? "Here are the next questions." : "No questions are left."}`,
      "good",
    );
  }),
);

/** Once all of them are decided, it shows her decisions instead of an empty list. */
const leadTo = (view, filters, left) => () =>
  visit(() => ({
    view,
    filters: { state: left ? "unreviewed" : "", order: view === "grid" ? "value" : "", ...filters },
  }));

function overviewView({ stages, bought, answers }) {
  const first = stages.find(stage => toReview(stage.counts));
  const nodes = el(
    "div.overview",
    bought && boughtNote(bought),
    place.before &&
      el(
        "p",
        button("resume", "Back to where you were", () => visit(() => place.before)),
      ),
    stages.map((stage, at) => section(stage, stages.length > 1 && at + 1, stage === first, answers)),
    el(
      "section",
      el("h2", stages.length ? "When you have finished" : "This run has nothing to review"),
      el("p.soft", "Each decision is saved as you make it. This command writes them out:"),
      applyCommand(),
    ),
  );
  return { name: "overview", nodes };
}

function section({ name, title, advice, view, counts, columns }, step, isFirst, answers) {
  const left = toReview(counts);
  const asks = name === "questions";
  const start = view === "grid" && columns.find(column => toReview(column.counts))?.values[0];
  const filters = { stage: name, ...(start && { column: start.column, value: start.value }) };
  const label = !left
    ? "Look again"
    : left < sum(counts)
      ? "Carry on"
      : asks
        ? `Answer ${plural(left, "question")}`
        : "Start";
  return el(
    "section",
    el(
      "div.spread",
      el("div", el("h2", step && el("span.step", step), title), el("p.soft", advice)),
      el(
        "div.actions",
        asks &&
          answers > 0 &&
          button("take in", `Take in ${plural(answers, "answer")}`, takeInAnswers, { style: left ? "" : "primary" }),
        button(name, label, leadTo(view, filters, left), { style: isFirst ? "primary" : "" }),
      ),
    ),
    asks ? progress(counts) : columnRows(name, view, columns),
  );
}

/** The overview stays short, however many columns the catalogue has. */
function columnRows(stage, view, columns) {
  const rows = columns.map(column => columnRow(stage, view, column));
  if (rows.length <= MOST_COLUMNS + 1) return rows;
  const rest = rows.slice(MOST_COLUMNS);
  const last = place.before?.filters;
  const open = last?.stage === stage && columns.slice(MOST_COLUMNS).some(({ column }) => column === last.column);
  return [rows.slice(0, MOST_COLUMNS), el("details", { open }, el("summary", `${rest.length} more columns`), rest)];
}

const progress = counts => el("div.done", track(counts), el("p.small.soft", counted(counts)));

function columnRow(stage, view, { column, counts, values, more }) {
  const whole = leadTo(view, { stage, column }, toReview(counts));
  const chip = ({ value, left }) =>
    button(
      `${stage} ${column} ${value}`,
      [el("span", { dir: "auto" }, value), " ", el("span.soft", number(left))],
      leadTo("grid", { stage, column, value }, left),
      { style: "chip" },
    );
  return el(
    "div.column",
    el("div", column && button(`${stage} ${column}`, heading(column), whole, { style: "link" }), progress(counts)),
    view === "grid" &&
      el(
        "div.chips",
        values.map(chip),
        more > 0 &&
          button(`${stage} ${column} more`, `${number(more)} more`, leadTo("grid", { stage, column }, true), {
            style: "link",
          }),
      ),
  );
}

function effectOf({ answers, columns }) {
  const gain = columns.reduce((total, { before, after }) => total + after - before, 0);
  const effect =
    gain > 0 ? `filled ${number(gain)} more` : gain < 0 ? `took back ${number(-gain)} doubtful` : "filled no further";
  return `${plural(answers, "answer")} ${effect} ${Math.abs(gain) === 1 ? "cell" : "cells"}`;
}

function boughtNote(bought) {
  const { columns } = bought;
  return el(
    "section.bought",
    el("h2", effectOf(bought)),
    columns.length > 0 &&
      el(
        "table",
        el(
          "thead",
          el("tr", el("th", "Cells that museumtag wrote"), el("th.number", "Before"), el("th.number", "Now")),
        ),
        el(
          "tbody",
          columns.map(({ column, before, after }) =>
            el("tr", el("th", heading(column)), el("td.number", number(before)), el("td.number", number(after))),
          ),
        ),
      ),
  );
}
