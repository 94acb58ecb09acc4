// Putting each box's label where it covers no other label and no handle.

import { clamp } from "./widgets.js";

const HANDLE = 7; // pixels that a corner's handle reaches from the corner
const FURTHEST = 6; // label heights that a label may lie from its box's edge

/** `labelled` holds [box, label] elements of `frame`, the most important first. A label with no room is left off. */
export function placeLabels(frame, labelled) {
  const room = frame.getBoundingClientRect();
  const taken = [...frame.querySelectorAll(".corner")].map(handle => handle.getBoundingClientRect());
  for (const [box, label] of labelled) {
    const size = label.getBoundingClientRect();
    const free = spots(box.getBoundingClientRect(), size, room).find(
      spot => !taken.some(other => overlap(spot, other)),
    );
    label.style.visibility = free ? "" : "hidden";
    if (!free) continue;
    taken.push(free);
    Object.assign(label.style, { left: `${free.left - room.left}px`, top: `${free.top - room.top}px` });
  }
}

/** Places within the picture, the best first: on the box's top edge, on its bottom edge, then further in and out. */
function spots(box, { width, height }, room) {
  const tops = [];
  for (let step = 0; step < FURTHEST; step++) {
    const away = step * height;
    tops.push(box.top - height - away, box.top + away, box.bottom + away, box.bottom - height - away);
  }
  const lefts = [box.left, box.left + HANDLE, box.right - width];
  return tops
    .filter(top => top >= room.top && top + height <= room.bottom)
    .flatMap(top => lefts.map(left => new DOMRect(clamp(left, room.left, room.right - width), top, width, height)));
}

const overlap = (one, other) =>
  one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
