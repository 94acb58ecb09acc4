const LABELS = DATA.labels;
const TAGS = DATA.tags.map(([name, address, choices, given, reason, before]) => {
  const [best, confidence] = choices[0] ?? [null, 0];
  return { name, address, best, confidence, shares: new Map(choices), others: choices.slice(1), given, reason, before };
});
const namesOf = tag => (tag.given.length ? tag.given : [tag.best]).map(place => LABELS[place] ?? "");
const statusOf = tag => (tag.given.length ? "Tagged" : `Unsure: ${tag.reason}`);

const keywordLine = (label, share) => el("div.spread.small", el("span", { dir: "auto" }, label), el("span.soft", percent(share)));

function tagCard(tag) {
  const others = tag.others.filter(([place, share]) => share >= 0.05 && !tag.given.includes(place));
  return el("figure.card", picture(tag.address, tag.name), el("div.text",
    DATA.multi && tag.given.length ? tag.given.map(place => keywordLine(LABELS[place], tag.shares.get(place))) : [
      el("h3", { dir: "auto" }, namesOf(tag).join("; ")),
      el("div.spread", meter(tag.confidence), percent(tag.confidence), tag.given.length ? badge("tagged", "good") : badge("unsure", "doubt"))],
    tag.reason && el("p.small", tag.reason[0].toUpperCase() + tag.reason.slice(1)),
    tag.before !== tag.best && el("p.small", "Before: ", el("mark", LABELS[tag.before])),
    others.length > 0 && el("p.small.soft", DATA.multi ? "Perhaps " : "Or ", others.map(([place, share]) => `${LABELS[place]} ${percent(share)}`).join(", ")),
    el("p.small.soft", tag.name)));
}

function showClasses() {
  const classes = LABELS.map((label, place) => ({ label, place, tags: [] }));
  for (const tag of TAGS) for (const place of tag.given) classes[place].tags.push(tag);
  const open = label => {
    const menu = document.querySelector("#pictures select");
    if (![...menu.options].some(option => option.value === label)) menu.add(new Option(label, label));
    menu.value = label;
    menu.dispatchEvent(new Event("change"));
  };
  const card = ({ label, place, tags }) => {
    // From the surest to the least sure, so that the strip does not flatter the class.
    const sorted = tags.toSorted((a, b) => b.shares.get(place) - a.shares.get(place));
    const count = Math.min(8, sorted.length);
    const shown = Array.from({ length: count }, (_, at) => sorted[Math.round((at * (sorted.length - 1)) / Math.max(1, count - 1))]);
    const link = el("a", { href: "#pictures-heading", dir: "auto", onclick: () => open(label) }, label);
    return el("figure.card", el("div.text", el("div.spread", el("h3", link), el("span.soft", number(tags.length)))),
      el("div.strip", shown.map(tag => picture(tag.address, tag.name))));
  };
  const orders = { "Largest first": each => -each.tags.length, "As listed": null };
  gallery("classes", classes.filter(each => each.tags.length), { card, orders, search: each => each.label, perPage: 12 });
}

function showMaps() {
  const MOST_NAMES = 30;
  const root = document.getElementById("maps");
  const peek = el("div.peek", { hidden: true });
  const svg = (name, attributes, ...children) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    node.append(...children);
    return node;
  };
  const median = numbers => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
  // A point is [tag, place before, place after, whether it was tagged before].
  const map = (title, side, labelOf, isSure) => {
    const dots = DATA.points.map(point => ({ tag: TAGS[point[0]], sure: isSure(point), x: 6 + 88 * point[side][0], y: 6 + 88 * point[side][1] }));
    const circles = dots.map(({ tag, sure, x, y }) => {
      const colour = `hsl(${(labelOf(tag) * 137.5) % 360} 60% ${35 + (labelOf(tag) % 3) * 10}%)`;
      const circle = svg("circle", { cx: x, cy: y, r: 0.55, stroke: colour, "stroke-width": 0.2, fill: sure ? colour : "var(--card)" });
      circle.onpointerenter = event => {
        const frame = root.getBoundingClientRect();
        fill(peek, tagCard(tag));
        peek.style.left = `${Math.min(event.clientX - frame.left + 14, frame.width - 170)}px`;
        peek.style.top = `${event.clientY - frame.top + 14}px`;
        peek.hidden = false;
      };
      circle.onpointerleave = () => (peek.hidden = true);
      return circle;
    });
    const groups = [...Map.groupBy(dots, dot => labelOf(dot.tag))].sort((a, b) => b[1].length - a[1].length);
    const names = groups.slice(0, MOST_NAMES).map(([place, own]) =>
      svg("text", { x: median(own.map(dot => dot.x)), y: median(own.map(dot => dot.y)) - 1.5 }, LABELS[place]));
    return el("figure.card", el("div.text", el("h3", title)), svg("svg", { viewBox: "0 0 100 100", role: "img", "aria-label": title }, ...circles, ...names));
  };
  fill(root, map("Before", 1, tag => tag.before, point => point[3]), map("After", 2, tag => tag.best, point => TAGS[point[0]].given.length), peek);
}

showClasses();
gallery("pictures", TAGS, {
  card: tagCard,
  filters: { Class: namesOf, Status: statusOf },
  orders: { "Least certain first": tag => tag.confidence, "Most certain first": tag => -tag.confidence, "By file name": null },
  search: tag => tag.name,
  perPage: 24,
});
if (document.getElementById("changes")) {
  gallery("changes", TAGS.filter(tag => tag.before !== tag.best), {
    card: tagCard,
    filters: { Before: tag => LABELS[tag.before], After: tag => LABELS[tag.best] },
    orders: { "Most certain first": tag => -tag.confidence, "Least certain first": tag => tag.confidence },
    perPage: 12,
  });
}
if (DATA.points) showMaps();
