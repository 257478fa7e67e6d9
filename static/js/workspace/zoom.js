// How wide pages are shown, and which image is sharp at that width.
import { byId } from "./dom.js";

const STEPS = [0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3];
// The room beside a page for the names of its labels' types.
const MARGINS = 80;
const MOST_PIXELS_A_POINT = 1.8;
const IMAGE_WIDTH_STEP = 400;
const MOST_ROOM_GIVEN_UP = 0.05;

export let zoom = Number(localStorage.getItem("annexa-zoom")) || 1;

/** One step in (1) or out (-1), or back to the width that fits (0). */
export function stepZoom(direction) {
  zoom = direction ? (STEPS[STEPS.indexOf(zoom) + direction] ?? zoom) : 1;
  localStorage.setItem("annexa-zoom", zoom);
}

/** A little narrower if that saves a step in the images' width: on a small laptop, over half of their pixels. */
export function room() {
  const pixels = (byId("stage").clientWidth - MARGINS) * devicePixelRatio;
  const over = pixels % IMAGE_WIDTH_STEP;
  return Math.floor((over < MOST_ROOM_GIVEN_UP * pixels ? pixels - over : pixels) / devicePixelRatio);
}

export const widthOf = (page, most = room()) => Math.round(zoom * Math.min(most, page.width * MOST_PIXELS_A_POINT));

export const pixelsFor = (page) => Math.ceil((widthOf(page) * devicePixelRatio) / IMAGE_WIDTH_STEP) * IMAGE_WIDTH_STEP;

export const imageOf = (page) => `${page.image}&width=${pixelsFor(page)}`;
