// Many suggestions at a glance: untick the wrong ones and accept the rest.

const PER_GRID = 200;

const grid = {
  cards: [],
  // The items that the person ticked or unticked. The others are ticked if the run itself stands behind them.
  ticks: new Map(),
  start: () => at - (at % PER_GRID),
  isTicked: card => isOpen(card) && (grid.ticks.get(card.item) ?? card.confident),
  ticked: () => grid.cards.filter(grid.isTicked),
  unticked: () => grid.cards.filter(card => isOpen(card) && !grid.isTicked(card)),

  async show() {
    at = Math.max(0, Math.min(at, items.length - 1));
    const start = grid.start(), top = byId("tiles")?.scrollTop, first = grid.cards[0]?.item;
    grid.cards = (await ask("cards", { brief: "", items: items.slice(start, start + PER_GRID).join(" ") })).cards;
    fill(byId("pager"), pager(start, PER_GRID, items.length, to => inTurn(() => ((at = to), show()))));
    if (!items.length) return nothingLeft();
    fill(byId("view"), el("div.spread", { id: "heading" }), el("div", { id: "tiles" }, grid.cards.map(tile)));
    if (first === grid.cards[0].item) byId("tiles").scrollTop = top;
    grid.mark();
  },

  /** Bring the ticks, the cursor and the counts up to date without loading the pictures again. */
  mark() {
    const tiles = byId("tiles").children, [ticked, unticked] = [grid.ticked().length, grid.unticked().length];
    grid.cards.forEach((card, place) => {
      tiles[place].ariaChecked = grid.isTicked(card);
      tiles[place].classList.toggle("cursor", place === at - grid.start());
    });
    fill(byId("heading"),
      el("div", el("span.field", filters.column.value), el("h2", { dir: "auto" }, filters.value.value || "All values")),
      grid.cards.some(card => isOpen(card) && !card.confident) && el("p.small.soft", "Those that the run did not stand behind start unticked."),
      el("div.actions",
        keyButton("primary", `Accept ${ticked} ticked`, "Enter", grid.keys.Enter, !ticked),
        keyButton("", `Reject ${unticked} unticked`, "X", grid.keys.x, !unticked),
        keyButton("", unticked ? "Tick all" : "Tick none", "T", grid.keys.t, !ticked && !unticked),
        keyButton("", "Next", "N", grid.keys.n)));
  },

  move(steps, rows = 0) {
    if (!grid.cards.length) return;
    const across = getComputedStyle(byId("tiles")).gridTemplateColumns.split(" ").length, start = grid.start();
    at = Math.min(Math.max(at + steps + rows * across, start), start + grid.cards.length - 1);
    grid.mark();
    byId("tiles").children[at - start].scrollIntoView({ block: "nearest" });
  },

  tick(cards, ticked) {
    for (const card of cards) grid.ticks.set(card.item, ticked ?? !grid.isTicked(card));
    if (cards.length) grid.mark();
  },

  async decide(cards, state) {
    if (cards.length) await decide(cards, state).then(show);
  },

  /** The next page of this value or, after its last, the next value. */
  turn(step) {
    const start = grid.start() + step * PER_GRID;
    if (start >= 0 && start < items.length) return (at = start), show();
    // The order is fixed at the first turn, as the counts that it comes from fall with every decision.
    const { value, ...others } = wanted(), scope = JSON.stringify(others);
    if (grid.scope !== scope || !grid.values.includes(value)) [grid.scope, grid.values] = [scope, choices.value.map(([text]) => text)];
    const { values } = grid;
    if (values.length) return select({ value: values.at((values.indexOf(value) + step) % values.length) });
  },

  keys: {
    Enter: () => grid.decide(grid.ticked(), "accepted"),
    x: () => grid.decide(grid.unticked(), "rejected"),
    t: () => grid.tick(grid.cards, grid.unticked().length > 0),
    " ": () => grid.tick(grid.cards.filter(card => card.item === items[at])),
    n: () => grid.turn(1),
    p: () => grid.turn(-1),
    ArrowLeft: () => grid.move(-1),
    ArrowRight: () => grid.move(1),
    ArrowUp: () => grid.move(0, -1),
    ArrowDown: () => grid.move(0, 1),
  },
};

function tile(card, place) {
  const [state, detail] = card.standing;
  const toggle = () => ((at = grid.start() + place), grid.tick([card]));
  const title = [card.name, card.title, card.old && `now ${card.old}`, card.value, card.status].filter(Boolean).join(" · ");
  const caption = state === "edited" ? detail : card.old || (filters.value.value ? card.title || card.name : card.value || card.name);
  return el(`figure.tile.${state}`, { role: "checkbox", title, onclick: onPress(toggle) },
    picture(card.thumbnail, title),
    isOpen(card) ? el("span.tick") : badge(capital(state), TONES[state]),
    el("figcaption.spread", el(card.old && state !== "edited" ? "del" : "span", { dir: "auto" }, caption), el(`span.${card.confident ? "soft" : "reason"}`, percent(card.confidence))));
}
