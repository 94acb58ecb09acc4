// The review page's frame: filters, keys, undo and talking to the server. The views are `one` and `grid`.
// The page keeps no decisions of its own: whatever it shows, it has just read back from the server.

const byId = id => document.getElementById(id);
const filters = byId("filters").elements;
const TONES = { accepted: "good", edited: "good", rejected: "bad", disputed: "doubt" };
const capital = word => word[0].toUpperCase() + word.slice(1);
const isOpen = card => card.standing[0] === "unreviewed";

let view;
// The items that passed the filters. Decided ones stay until the filters change, so nothing jumps under the hand.
let items = [];
let at = 0;
let choices = {};
const undoable = [];

async function ask(path, query, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(`${path}?${new URLSearchParams(query)}`, post).then(response => response.json()).catch(() => ({
    error: "museumtag review is not answering. What you decided before is safe; start it again and open its new address.",
  }));
  if (answer.error) throw new Error(answer.error);
  showProgress(answer.counts);
  return answer;
}

// Keys pressed while a decision is being saved wait their turn. After a failure they are dropped.
let queue = Promise.resolve(), waiting = 0, failures = 0;
function inTurn(step) {
  const before = failures;
  waiting++;
  document.body.ariaBusy = true;
  queue = queue
    .then(() => before === failures && step())
    .catch(error => (failures++, say(error.message, "bad")))
    .finally(() => (document.body.ariaBusy = --waiting > 0));
}
const onPress = step => event => {
  event.currentTarget.blur(); // or Enter would press this button again
  inTurn(step);
};
const keyButton = (name, label, key, step, disabled = false) =>
  el(`button.${name}`, { onclick: onPress(step), disabled }, label, " ", el("kbd", key));

let fading;
function say(text, tone = "") {
  clearTimeout(fading);
  Object.assign(byId("message"), { textContent: text, className: tone });
  fading = setTimeout(() => (byId("message").textContent = ""), tone ? 15000 : 3000);
}

function showProgress(counts) {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const states = Object.keys(TONES).filter(state => counts[state]);
  fill(byId("progress"),
    el("div.track", states.map(state => el(`i.${TONES[state]}`, { style: `width: ${(100 * counts[state]) / total}%` }))),
    el("p.small.soft", [...states.map(state => `${number(counts[state])} ${state}`), `${number(counts.unreviewed)} to review`].join(" · ")));
}

const wanted = () => Object.fromEntries(new FormData(byId("filters")));

/** Fetch the items that pass the filters, with `changes` made to them, and go to `item` if it is among them. */
async function select(changes = {}, item) {
  const query = { ...wanted(), ...changes };
  ({ items, choices } = await ask("selection", query));
  for (const [name, listed] of Object.entries(choices)) {
    const options = listed.map(([value, count]) => el("option", { value }, `${value} (${number(count)})`));
    fill(filters[name], el("option", { value: "" }, "All"), options);
  }
  for (const name of [...Object.keys(choices), ...Object.keys(changes)]) filters[name].value = query[name] ?? "";
  at = Math.max(0, items.indexOf(item));
  await show();
}

async function show() {
  if (document.activeElement !== typed) closeEditor();
  fill(byId("switch"), view === one ? "Grid " : "One at a time ", el("kbd", "G"));
  byId("undo").disabled = !undoable.length;
  byId("view").className = view === one ? "one" : "grid";
  await view.show();
}

function nothingLeft() {
  fill(byId("view"), el("div.empty",
    el("h2", items.length ? "That was the last of these" : "Nothing passes these filters"),
    el("p", "Choose other filters, or write out what you accepted:"),
    el("p", el("code", `museumtag apply "${DATA.folder}"`))));
}

/** Returns whether every card was still as this tab showed it. */
async function decide(cards, state, value) {
  const { action, stale } = await ask("decide", {}, cards.map(card => ({ item: card.item, shown: card.standing, state, value })));
  const count = cards.length - stale.length;
  const what = cards.length > 1 ? number(count) : `${cards[0].name}: ${value ?? (cards[0].value || cards[0].status)}`;
  if (action !== null) undoable.push({ action, view, items, at, query: wanted() });
  if (stale.length) say(`${number(stale.length)} had been decided elsewhere meanwhile, and ${stale.length > 1 ? "stay" : "stays"} so.`, "doubt");
  else say(`${state === "unreviewed" ? "Cleared" : capital(state)} ${what}`);
  return !stale.length;
}

async function undo() {
  const last = undoable.at(-1);
  if (!last) return say("Nothing to undo.");
  const { stale } = await ask("undo", {}, { action: last.action });
  undoable.pop();
  say(stale ? `${number(stale)} had been decided again elsewhere and stayed so.` : "Undone", stale ? "doubt" : "");
  view = last.view;
  if (items !== last.items) await select(last.query);
  ({ items, at } = last);
  await show();
}

let beforeGrid; // the filters to go back to, where opening the grid narrowed them
async function switchView() {
  const item = items[at], card = one.card, narrowed = beforeGrid;
  view = view === one ? grid : one;
  beforeGrid = null;
  if (view === grid && card && !filters.value.value) {
    beforeGrid = { column: filters.column.value, value: "" };
    return select({ column: DATA.kind === "boxes" ? "" : card.column, value: card.value });
  }
  return view === one && narrowed ? select(narrowed, item) : show();
}

const KEYS = { g: switchView, u: undo, z: undo, "?": () => byId("keys").showModal() };

function onKey(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (byId("keys").open || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (event.target.matches("button") && (key === "Enter" || key === " ")) return;
  if (event.target.matches("input, select")) {
    if (event.target.form && (key === "Escape" || key === "Enter")) event.preventDefault(), byId("view").focus();
    return;
  }
  if (key === "f") return event.preventDefault(), document.querySelector("#filters label:not([hidden]) select").focus();
  if (!(KEYS[key] ?? view.keys[key])) return;
  event.preventDefault();
  // A key held down may move, but never decides on pictures that nobody saw.
  if (event.repeat && (waiting || !key.startsWith("Arrow"))) return;
  // What is typed next belongs in the editor, so it takes the keyboard at once.
  if (key === "e") one.takeKeyboard();
  inTurn(() => (KEYS[key] ?? view.keys[key])?.());
}

function start() {
  view = one;
  document.addEventListener("keydown", onKey);
  byId("filters").addEventListener("submit", event => event.preventDefault());
  byId("filters").addEventListener("change", ({ target }) => {
    const changes = { [target.name]: target.value, ...(target.name === "column" && { value: "" }) };
    beforeGrid = null;
    inTurn(() => select(changes));
  });
  // After a choice with the mouse, letters must be the page's keys again and not search the drop-down.
  let pointed = false;
  byId("filters").addEventListener("pointerdown", () => (pointed = true));
  byId("filters").addEventListener("keydown", () => (pointed = false));
  byId("filters").addEventListener("change", ({ target }) => pointed && target.matches("select") && byId("view").focus());
  for (const [id, key] of Object.entries({ undo: "u", switch: "g", help: "?" })) byId(id).onclick = onPress(KEYS[key]);
  window.addEventListener("focus", () => editor.hidden && inTurn(show));
  inTurn(select);
}
