const TINTS = ["#ffd23f", "#4cc9f0", "#ff8fab", "#80ed99", "#ffa552", "#cdb4ff"];
const isFound = (item, phrase) => item.boxes.some(box => box[0] === phrase && box[6]);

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
  const word = (text, phrase) => el(`span.phrase.${isFound(item, phrase) ? "" : "unsure"}`, { ...linked(phrase), tabindex: "0" }, text);

  // Large boxes first, or they would cover the small ones from the pointer.
  const boxes = [...item.boxes].sort((a, b) => b[3] * b[4] - a[3] * a[4]).map(([phrase, x, y, w, h, score, found]) => {
    const place = `left: ${share(x, width)}; top: ${share(y, height)}; width: ${share(w, width)}; height: ${share(h, height)};`;
    const title = `${item.phrases[phrase]}: score ${score.toFixed(2)}`;
    return el(`div.box.${found ? "" : "unsure"}`, { ...linked(phrase, place), title }, el("span", item.phrases[phrase]));
  });
  const side = Math.max(width, height);
  const shape = { style: `width: ${share(width, side)}; height: ${share(height, side)}` };
  const frame = item.url && el("div.frame", shape, el("img", { src: item.url, alt: item.name, loading: "lazy" }), boxes);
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
  filters: {
    Found: item => item.phrases.filter((_, phrase) => isFound(item, phrase)).map(text => text.toLowerCase()),
    Unsure: item => item.phrases.filter((_, phrase) => !isFound(item, phrase)).map(text => text.toLowerCase()),
  },
  search: item => [item.id, item.name, item.text.map(([text]) => text).join(""), ...item.phrases].join(" "),
});
