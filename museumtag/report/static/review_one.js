// One suggestion at a time: the picture large, with the evidence beside it.

const one = {
  card: null,
  viewed: 0,

  async show() {
    const { cards } = await ask("cards", { items: items.slice(at, at + 3).join(" ") });
    if (cards[0]?.item !== one.card?.item) one.viewed = 0;
    one.card = cards[0];
    fill(byId("pager"), at < items.length && `${number(at + 1)} of ${number(items.length)}`,
      el("button", { "aria-label": "Previous", disabled: !at, onclick: onPress(() => one.move(-1)) }, "←"),
      el("button", { "aria-label": "Next", disabled: at >= items.length, onclick: onPress(() => one.move(1)) }, "→"));
    if (!one.card) return nothingLeft();
    fill(byId("view"), el("section.stage", stage(one.card), lookalikes(one.card)), panel(one.card));
    for (const next of cards.slice(1)) if (next.views.length) new Image().src = next.views[0];
  },

  move(steps) {
    at = Math.min(Math.max(at + steps, 0), items.length);
    return show();
  },

  async decide(state, value) {
    if (!one.card) return;
    const saved = await decide([one.card], state, value);
    return one.move(saved && state !== "unreviewed" ? 1 : 0);
  },

  pick(place) {
    const alternative = one.card?.alternatives[place];
    return alternative && one.decide("edited", alternative[0]);
  },

  goTo(item) {
    if (!items.includes(item)) items.splice(at, 0, item);
    at = items.indexOf(item);
    return show();
  },

  takeKeyboard() {
    editor.hidden = false;
    typed.value = "";
    typed.focus();
  },

  edit() {
    if (!one.card?.editable) return closeEditor();
    const { column, value, standing } = one.card;
    editor.firstChild.textContent = `${column} of ${one.card.name}`;
    if (!typed.value) {
      typed.value = standing[0] === "edited" ? standing[1] : value;
      typed.select();
      return complete("");
    }
  },

  keys: {
    a: () => one.decide("accepted"),
    r: () => one.decide("rejected"),
    c: () => one.decide("unreviewed"),
    e: () => one.edit(),
    v: () => (one.viewed++, show()),
    ArrowLeft: () => one.move(-1),
    ArrowRight: () => one.move(1),
    ...Object.fromEntries([..."123456789"].map((key, place) => [key, () => one.pick(place)])),
  },
};

function stage(card) {
  const shown = one.viewed % card.views.length;
  const frame = picture(card.views[shown], card.title);
  if (card.size) {
    const [width, height] = card.size;
    frame.append(el("div.boxes", { style: `--ratio: ${width / height}` }, card.boxes.map(box => outline(box, card))));
  }
  if (card.views.length > 1) frame.append(keyButton("views", `Picture ${shown + 1} of ${card.views.length}`, "V", one.keys.v));
  if (card.column !== "(duplicate)" || !card.lookalikes.length) return frame;
  return el("div.pair", frame, picture(card.lookalikes[0].thumbnail, card.lookalikes[0].title));
}

function outline({ item, box, value, standing, confident }, card) {
  const [left, top, width, height] = box.map((edge, axis) => (100 * edge) / card.size[axis % 2]);
  const current = item === card.item;
  if (!current && !confident && standing[0] !== "accepted") return null; // a guess, drawn only in its turn
  // Small boxes lie on top, so that a large one never hides them from the mouse.
  const style = `left: ${left}%; top: ${top}%; width: ${width}%; height: ${height}%; z-index: ${Math.round(10001 - width * height)}`;
  return el(`div.box.${standing[0]}.${current ? "current" : ""}`, { style, onclick: !current ? onPress(() => one.goTo(item)) : null },
    el("span", value, current && [
      el("button", { "aria-label": "Accept this box", onclick: onPress(one.keys.a) }, "✓"),
      el("button", { "aria-label": "Reject this box", onclick: onPress(one.keys.r) }, "✕"),
    ]));
}

function lookalikes(card) {
  return card.lookalikes.length > 0 && el("div.alike",
    el("h4", card.column === "(duplicate)" ? "The same picture is on" : "Catalogued look-alikes"),
    el("div", card.lookalikes.map(({ name, title, value, thumbnail }) =>
      el("figure", { title: [name, title, value].filter(Boolean).join(" · ") }, picture(thumbnail, title),
        el("figcaption", el(`p.${value && value === card.value ? "agrees" : ""}`, { dir: "auto" }, value || title), el("p.soft", name))))));
}

function standingOf({ standing: [state, detail], value }) {
  if (state === "unreviewed") return null;
  const text = state === "disputed" ? `: ${detail}. Decide again to settle it.` : detail && detail !== value && `: ${detail}`;
  return el(`p.standing.${TONES[state]}`, el("b", capital(state)), text);
}

function panel(card) {
  const aboutPicture = DATA.kind === "suspects" && !card.editable;
  const [accept, reject] = aboutPicture ? ["Confirm", "Dismiss"] : DATA.kind === "suspects" ? ["Change", "Keep"] : ["Accept", "Reject"];
  return el("section.panel",
    el("div", el("p.small.soft", card.name), card.title && el("h3", { dir: "auto" }, card.title)),
    el("div.suggestion",
      !aboutPicture && el("div.spread", el("span.field", DATA.kind === "boxes" ? "Box" : heading(card.column)), badge(card.status, card.confident ? "good" : "doubt")),
      el("h2", { dir: "auto" }, card.old && [el("del", card.old), " →\u00a0"], aboutPicture ? card.status : card.value || "No suggestion"),
      el("p", meter(card.confidence), ` ${percent(card.confidence)} `, el("span.soft", { boxes: "score", suspects: "likely to be a mistake" }[DATA.kind] ?? "confidence")),
      card.reason && el("p.reason.small", card.reason),
      standingOf(card),
      el("div.actions",
        keyButton("primary", accept, "A", one.keys.a),
        keyButton("", reject, "R", one.keys.r),
        card.editable && keyButton("", "Edit", "E", () => (one.takeKeyboard(), one.edit())))),
    card.alternatives.length > 0 && el("div.alternatives", el("h4", "Alternatives"),
      card.alternatives.map(([value, share], place) =>
        el("button", { onclick: onPress(() => one.pick(place)) }, el("kbd", place + 1), el("span", { dir: "auto" }, value), meter(share), el("span.number.soft", percent(share))))),
    card.boxes?.length > 1 && el("div.alternatives", el("h4", "On this picture"),
      card.boxes.map(({ item, value, confidence, standing: [state] }) =>
        el("button", { onclick: onPress(() => one.goTo(item)), "aria-current": item === card.item },
          el("span", { dir: "auto" }, value), TONES[state] && badge(capital(state), TONES[state]), el("span.number.soft", percent(confidence))))),
    card.cells.length > 0 && el("div", el("h4", "In the catalogue", card.cells[0][2] && el("mark", "supports the suggestion")),
      el("dl.facts.small", card.cells.map(([column, cell, supports]) =>
        [el("dt", heading(column)), el("dd", { dir: "auto" }, supports ? el("mark", cell) : cell)]))));
}

// The editor lives outside the view, so that redrawing the view never takes the keyboard from it.
const typed = el("input", { id: "typed", autocomplete: "off", dir: "auto", oninput: () => inTurn(() => complete(typed.value)), onkeydown: onEditorKey });
const completions = el("div.completions");
const editor = el("div.editor", { hidden: true }, el("label.label", { for: "typed" }), typed, completions,
  el("div.actions", keyButton("primary", "Save", "Enter", saveEdit), keyButton("", "Cancel", "Esc", closeEditor), el("span.small.soft", el("kbd", "Tab"), " completes")));
document.body.append(editor);
let offered = [], marked = -1;

async function complete(text) {
  if (!one.card) return;
  offered = (await ask("completions", { item: one.card.item, typed: text })).completions;
  mark(-1);
}

function mark(place) {
  marked = place;
  const take = text => ((typed.value = text), typed.focus());
  fill(completions, offered.map((text, other) => el("button", { tabindex: -1, "aria-current": other === marked, onclick: () => take(text) }, text)));
}

function saveEdit() {
  if (editor.hidden) return;
  return one.decide("edited", offered[marked] ?? typed.value).catch(error => {
    typed.focus();
    throw error;
  });
}

function closeEditor() {
  editor.hidden = true;
  offered = [];
  mark(-1);
  if (document.activeElement === typed) byId("view").focus();
}

function onEditorKey(event) {
  const step = {
    Enter: saveEdit,
    Escape: closeEditor,
    Tab: () => offered.length && complete((typed.value = offered[Math.max(marked, 0)])),
    ArrowDown: () => mark(Math.min(marked + 1, offered.length - 1)),
    ArrowUp: () => mark(Math.max(marked - 1, -1)),
  }[event.key];
  if (!step || event.isComposing) return;
  event.preventDefault();
  // The next key is the page's again, even if it comes before the edit is saved.
  if (step === saveEdit || step === closeEditor) byId("view").focus();
  inTurn(step);
}
