// The large picture with its boxes, and moving, resizing and drawing them. A box is [x, y, width, height] as
// fractions of the picture, so it lies rightly whatever size the file has now. Nothing is saved until she presses Save.
//
// Annotorious 3.8.10 is not used: it is 117 kB, cannot move or resize by keyboard, draws no labels, and brings a store
// and an undo of its own that would have to be kept in step with the decisions.

import { draft } from "./editor.js";
import { placeLabels } from "./labels.js";
import { focus, screen } from "./screen.js";
import { boxOf, clamp, isChosen, standing, valueOf } from "./widgets.js";

const STEP = 0.01; // of the picture, for an arrow key
const SMALL_STEP = 0.002;
const SMALLEST = 0.005;
const SLIP = 5; // pixels that the mouse may move during a click
const EDGES = ["n", "s", "w", "e", "nw", "ne", "sw", "se"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let shown = {}; // the same element serves all of an object's suggestions, so the picture does not flicker
let relabel = () => {};
const resizing = new ResizeObserver(() => relabel());

/** `mouse` has what to do once she has clicked another box (turnTo), changed this one (mend) or drawn one (add). */
export function largePicture(item, address, mouse) {
  if (shown.address !== address) {
    const node = picture(address, item.card.title);
    const image = node.firstChild;
    image.loading = "eager";
    image.addEventListener("load", () => node.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight));
    shown = { address, node };
  }
  shown.node.querySelector(".boxes")?.remove();
  if (DATA.boxes) shown.node.append(boxFrame(item, mouse));
  return shown.node;
}

/** A guess is drawn only in its turn. */
const isDrawn = item => boxOf(item) && (isChosen(item) || (item.confident && standing(item)[0] !== "rejected"));

function boxFrame(item, mouse) {
  const frame = el("div.boxes");
  const labelled = [];
  function draw(box, owner, style) {
    const node = Object.assign(lay(el(`div.box.${style}`), box), { item: owner });
    const label =
      owner && Object.assign(el(`span.box-label.${style}`, { dir: "auto" }, valueOf(owner)), { item: owner });
    frame.append(node, label ?? "");
    if (label) labelled.push([node, label]);
    return node;
  }
  const selected = draft?.adding ? null : item;
  const box = draft?.box ?? boxOf(item);
  const current = box && draw(box, selected, `current.${draft ? "draft" : standing(item)[0]}`);
  current?.append(...EDGES.map(edge => el(edge.length > 1 ? "i.corner" : "i", { "data-edge": edge })));
  if (draft?.box) makeSteerable(current);
  for (const other of item.card.items) {
    if (other !== selected && isDrawn(other)) draw(boxOf(other), other, standing(other)[0]);
  }
  frame.addEventListener("pointerdown", event => {
    if (!event.button && !screen.travelling) drag(event, frame, current, draft?.box ?? box, mouse);
  });
  relabel = () => placeLabels(frame, labelled);
  resizing.disconnect();
  resizing.observe(frame);
  return frame;
}

function lay(node, box) {
  const [left, top, width, height] = box.map(edge => `${100 * edge}%`);
  // Small boxes lie on top, so that a large one never hides them from the mouse.
  Object.assign(node.style, { left, top, width, height, zIndex: Math.round(10001 - 10000 * box[2] * box[3]) });
  node.ariaLabel = `Box at ${box.map(edge => Math.round(100 * edge)).join(", ")} per cent: left, top, width, height`;
  if (node.isConnected) relabel();
  return node;
}

function makeSteerable(node) {
  Object.assign(node, { tabIndex: -1, role: "application" });
  node.dataset.focus = "box";
  node.addEventListener("keydown", event => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    const [dx, dy] = ARROWS[event.key].map(sign => sign * (event.altKey ? SMALL_STEP : STEP));
    draft.box = event.shiftKey ? resized(draft.box, "se", dx, dy) : moved(draft.box, dx, dy);
    lay(node, draft.box);
  });
}

/** A drag that starts on the current box changes it. One that starts anywhere else draws a box. */
function drag(start, frame, current, from, mouse) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  const point = event => [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
  const [x, y] = point(start);
  const { edge } = start.target.dataset;
  const grabbed = current?.contains(start.target);
  let box, node;
  start.preventDefault();
  frame.setPointerCapture(start.pointerId);
  frame.onpointermove = event => {
    if (!box && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < SLIP) return;
    const [toX, toY] = point(event);
    if (!grabbed) box = between(x, y, toX, toY);
    else box = edge ? resized(from, edge, toX - x, toY - y) : moved(from, toX - x, toY - y);
    node ??= grabbed || draft ? current : frame.appendChild(el("div.box.current.draft"));
    lay(node, box);
  };
  frame.onlostpointercapture = () => {
    frame.onpointermove = frame.onlostpointercapture = null;
    if (!frame.isConnected) return; // a key took her elsewhere during the drag
    if (draft) {
      draft.box = box ?? draft.box;
      focus("box");
    } else if (!box) mouse.turnTo(start.target.item);
    else if (grabbed) mouse.mend(box);
    else mouse.add(box);
  };
}

function moved([x, y, width, height], dx, dy) {
  return [clamp(x + dx, 0, 1 - width), clamp(y + dy, 0, 1 - height), width, height];
}

/** `edge` names the sides that move, by the points of the compass. */
function resized([x, y, width, height], edge, dx, dy) {
  const left = edge.includes("w") ? clamp(x + dx, 0, x + width - SMALLEST) : x;
  const top = edge.includes("n") ? clamp(y + dy, 0, y + height - SMALLEST) : y;
  const right = edge.includes("e") ? clamp(x + width + dx, x + SMALLEST, 1) : x + width;
  const bottom = edge.includes("s") ? clamp(y + height + dy, y + SMALLEST, 1) : y + height;
  return [left, top, right - left, bottom - top];
}

function between(x, y, toX, toY) {
  const corner = [Math.min(x, toX, 1 - SMALLEST), Math.min(y, toY, 1 - SMALLEST), 0, 0];
  return resized(corner, "se", Math.abs(toX - x), Math.abs(toY - y));
}
