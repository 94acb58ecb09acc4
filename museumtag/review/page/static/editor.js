// Typing a value, and mending a box. While the editor is open it has the keyboard, and it saves what is in its box.

import { isEcho } from "./gestures.js";
import { focus, show } from "./screen.js";
import { ask } from "./server.js";
import { complete } from "./terms.js";
import { button, byId, clamp } from "./widgets.js";

const LOOK_UP_AFTER = 200; // ms without a key

/** What is being edited: {item, label, value, box, adding, save}, or null. Only `box` changes while it is open. */
export let draft = null;
let opener;
let offered = [];
let marked = -1;
let timer;

const typed = el("input", {
  id: "typed",
  autocomplete: "off",
  dir: "auto",
  role: "combobox",
  "aria-expanded": "true",
  "aria-controls": "completions",
  "data-focus": "typed",
  oninput: onInput,
});
const exact = el("input", { type: "checkbox" });
const label = el("label.small.soft", { for: "typed" });
const help = el("p.small.soft");
const remark = el("p.remark.small", { role: "status" });
const completions = el("div.choices", { id: "completions", role: "listbox", "aria-label": "Completions" });
export const editor = el(
  "div.editor",
  label,
  typed,
  el(
    "div.actions",
    button("save", "Save", save, { key: "Enter", style: "primary" }),
    button("cancel", "Cancel", close, { key: "Esc" }),
  ),
  help,
  remark,
  completions,
);

export function openEditor(opened, focused = "typed") {
  draft = opened;
  opener = document.activeElement.dataset.focus;
  label.textContent = draft.label;
  typed.value = draft.value;
  exact.checked = false;
  fill(
    help,
    draft.box
      ? [
          "Drag the box or its edges. ",
          el("kbd", "Shift+Tab"),
          " goes to it: arrows move it, and resize it with ",
          el("kbd", "Shift"),
          ".",
        ]
      : [el("kbd", "Tab"), " completes"],
  );
  fill(remark);
  offer(complete(draft.item.column, ""));
  show();
  typed.select();
  focus(focused);
  editor.querySelector(".actions").scrollIntoView({ block: "nearest" });
}

function close() {
  if (!draft) return;
  draft = null;
  show();
  focus(opener);
}

function save() {
  if (isEcho()) return;
  if (!typed.value.trim()) {
    fill(remark, "Type a value, or cancel.");
    return typed.focus();
  }
  const { save, box } = draft;
  close();
  save({ value: typed.value, box, exact: exact.checked });
}

function onInput() {
  exact.checked = false;
  offer(complete(draft.item.column, typed.value));
  lookUp();
}

function offer(texts, at = -1) {
  [offered, marked] = [texts, at];
  const option = (text, other) =>
    el(
      "button",
      {
        id: `completion-${other}`,
        role: "option",
        tabindex: -1,
        dir: "auto",
        "aria-selected": String(other === at),
        onclick: () => take(other),
      },
      text,
    );
  fill(completions, offered.map(option));
  typed.setAttribute("aria-activedescendant", at < 0 ? "" : `completion-${at}`);
}

/** A completion that is marked is also the text in the box, so there is never a second candidate for Save. */
function take(at) {
  if (!offered.length) return;
  offer(offered, clamp(at, 0, offered.length - 1));
  typed.value = offered[marked];
  typed.focus();
  lookUp();
}

/** Say how the text will be spelt, and whether the column has ever held it. */
function lookUp() {
  const [asked, text] = [draft, typed.value];
  fill(remark);
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const { value, remark: said } = await ask("spelling", { column: asked.item.column, typed: text }).catch(() => ({}));
    if (asked !== draft || text !== typed.value) return;
    fill(remark, said, value && value !== text.trim() && el("label", exact, " Keep my spelling"));
  }, LOOK_UP_AFTER);
}

export function onEditorKey(event) {
  const { key, target } = event;
  if (event.isComposing) return;
  const onControl = editor.contains(target) && target !== typed;
  const copying = (event.ctrlKey || event.metaKey) && key !== "v";
  if (key === "Escape") close();
  else if (key === "Enter" && !(onControl && target.matches("button"))) save();
  else if (key === "ArrowDown" || key === "ArrowUp") take(marked + (key === "ArrowDown" ? 1 : -1));
  else if (key === "Tab" && event.shiftKey && target === typed && draft.box) focus("box");
  else if (key === "Tab" && !event.shiftKey && target === typed && canComplete()) take(0);
  else if (key === "Tab" && byId("view").contains(target) && !editor.contains(target)) typed.focus();
  else {
    // After a click on the picture or the text, what she types still belongs here.
    const writes = key.length === 1 || ["Backspace", "Delete", "Dead", "Process"].includes(key);
    if (writes && !copying && !(onControl && key === " ")) typed.focus();
    return;
  }
  event.preventDefault();
}

const canComplete = () => marked < 0 && offered.length > 0 && typed.value !== draft.value && typed.value !== offered[0];
