const TINTS = ["#ffd23f", "#4cc9f0", "#ff8fab", "#80ed99", "#ffa552", "#cdb4ff"];
const STATES = ["sure", "waiting", "unsure"];
const stateOf = (item, phrase) => STATES.find(state => item.boxes.some(box => box.phrase === phrase && box.state === state));
const inState = state => item => item.phrases.filter((_, phrase) => stateOf(item, phrase) === state).map(text => text.toLowerCase());

// Moves each label down its box until it covers no earlier one. Labels are a fixed number of pixels high.
function spreadLabels(frame) {
  const taken = [];
  const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  for (const label of [...frame.querySelectorAll(".box.sure span")].reverse()) {
    label.style.top = "0";
    for (let row = 1; taken.some(other => meets(label.getBoundingClientRect(), other)); row++) {
      label.style.top = `${row * label.offsetHeight}px`;
    }
    taken.push(label.getBoundingClientRect());
  }
}

function boxedCard(item) {
  const [width, height] = item.size;
  const share = (length, of) => `${(100 * length) / of}%`;

  function light(phrase) {
    card.classList.toggle("pointing", phrase !== null);
    for (const node of card.querySelectorAll("[data-phrase]")) node.classList.toggle("lit", node.dataset.phrase === `${phrase}`);
  }
  function linked(phrase, style = "") {
    const [on, off] = [() => light(phrase), () => light(null)];
    style += `--tint: ${TINTS[phrase % TINTS.length]}`;
    return { "data-phrase": `${phrase}`, style, onmouseenter: on, onmouseleave: off, onfocus: on, onblur: off };
  }
  const word = (text, phrase) => el(`span.phrase.${stateOf(item, phrase)}`, { ...linked(phrase), tabindex: "0" }, text);

  // Large boxes first, or they would cover the small ones from the pointer.
  const area = box => box.place[2] * box.place[3];
  const boxes = [...item.boxes].sort((a, b) => area(b) - area(a)).map(({ phrase, place: [x, y, w, h], confidence, state }) => {
    const place = `left: ${share(x, width)}; top: ${share(y, height)}; width: ${share(w, width)}; height: ${share(h, height)};`;
    const label = item.phrases[phrase] + (confidence === null ? "" : ` ${Math.floor(100 * confidence)}%`);
    return el(`div.box.${state}`, linked(phrase, place), el("span", label));
  });
  const side = Math.max(width, height);
  const shape = { style: `width: ${share(width, side)}; height: ${share(height, side)}` };
  const frame = item.url && el("div.frame", shape, el("img", { src: item.url, alt: item.name, loading: "lazy" }), boxes);
  if (frame) new ResizeObserver(() => spreadLabels(frame)).observe(frame);
  const marked = new Set(item.text.map(([, phrase]) => phrase));
  const others = item.phrases.flatMap((text, phrase) => (marked.has(phrase) ? [] : [word(text, phrase), " "]));
  const card = el(
    "figure.card",
    el("div.picture", frame || "No picture"),
    el(
      "div.text",
      el("p.words", { dir: "auto" }, item.text.map(([text, phrase]) => (phrase === null ? text : word(text, phrase)))),
      others.length > 0 && el("p", others),
      el("p.small.soft", [item.id, item.row && `row ${item.row}`, item.name].filter(Boolean).join(" · ")),
    ),
  );
  return card;
}

gallery("pictures", DATA, {
  card: boxedCard,
  perPage: 24,
  filters: { Sure: inState("sure"), "To review": inState("waiting"), "Not found": inState("unsure") },
  search: item => [item.id, item.name, item.text.map(([text]) => text).join(""), ...item.phrases].join(" "),
});
