// The gallery of the fill and audit reports, from what `pack_evidence` wrote.

function showEvidence(statusLabel, orders) {
  const text = at => DATA.texts[at];
  const objects = DATA.objects.map(([row, id, title, address]) => ({ row, id, title: text(title), address }));
  const suggestions = DATA.suggestions.map(([object, confidence, column, value, old, status, reason, quote, basis, others, alike, support]) => ({
    object: objects[object], confidence, others, alike, support,
    column: text(column), value: text(value), old: text(old), status: text(status), reason: text(reason),
    quote: text(quote), basis: text(basis),
  }));
  const name = object => object.id || `Row ${object.row}`;

  function lookalike(object, value, agrees) {
    return el("figure", { title: [name(object), object.title, value].filter(Boolean).join(" · ") },
      picture(object.address, name(object)),
      el(`figcaption.${agrees ? "agrees" : ""}`, { dir: "auto" }, value || name(object)));
  }

  function card(s) {
    const { object } = s;
    const twin = !s.column && s.alike.length === 1 && objects[s.alike[0][0]];
    const aboutPicture = !s.column;
    const own = picture(object.address, object.title);
    const caption = [name(object), twin ? name(twin) : object.title].filter(Boolean).join(twin ? " and " : " · ");
    return el("article.card",
      twin ? el("div.pair", own, picture(twin.address, twin.title)) : own,
      el("p.caption.small.soft", { title: `Row ${object.row} · ${caption}` }, caption),
      el("div.text",
        !aboutPicture && el("div.spread", el("span.field", heading(s.column)), badge(s.status, s.reason ? "doubt" : "good")),
        el("div.spread",
          el("h3", { dir: "auto" }, s.old && el("del", s.old), aboutPicture ? s.status : s.value || (s.reason ? "No suggestion" : "Does not apply")),
          el("span.number.small", meter(s.confidence), " ", percent(s.confidence))),
        s.quote && el("p.small", el("span.soft", "The record says "), el("q", { dir: "auto" }, s.quote)),
        s.basis && el("p.small.soft", `Vouched for by ${s.basis}`),
        s.reason && el("p.small.reason", s.reason[0].toUpperCase() + s.reason.slice(1)),
        s.others.length > 0 && el("p.small", el("span.soft", "Or "),
          s.others.map(([value, share], at) => [at > 0 && ", ", text(value), el("span.soft", ` ${percent(share)}`)])),
        s.support.length > 0 && el("p.small", el("span.soft", "Supported by "),
          s.support.map(([column, cell], at) => [at > 0 && el("span.soft", " · "), el("span", { title: text(column) }, text(cell) || text(column))]))),
      s.alike.length > (twin ? 1 : 0) && el("div.alike", el("h4", "Catalogued look-alikes"),
        el("div", s.alike.map(([other, value]) => lookalike(objects[other], text(value), s.value && text(value) === s.value)))));
  }

  gallery("evidence", suggestions, {
    card,
    orders,
    filters: { Column: s => s.column, Value: s => s.value, [statusLabel]: s => s.status },
    search: s => `${s.object.id} ${s.object.title} ${s.value} ${s.old} ${s.reason}`,
  });
}
