import { BAND_FLOORS, bandOf, UNKNOWN_BAND } from "../domain/bands";
import { clamp } from "../domain/camera";
import { keepRight, pointOn, type Curve } from "../domain/curve";
import { elementAt } from "../domain/elementAt";
import type { Direction } from "../domain/fabric";
import { strokeCurve, type Context, type Frame } from "./frame";

// Width and opacity rise with the band, so that colour is never the only sign.
const WIDTHS = [1, 1, 1, 1.2, 1.6, 2.1, 2.6] as const;
const OPACITIES = [0.3, 0.45, 0.6, 0.75, 0.9, 1, 1] as const;
const FIRST_HOT_BAND = 4;
const MOST_ARROWS = 150;
/** More lines than this are drawn fainter, or they would merge into a wall. */
const UNCROWDED_LINES = 250;
/** More than this are drawn a pixel wide, which is also several times cheaper without a GPU. */
const MOST_WIDE_LINES = 200;
const SPARSE_LINES = 60;
const UNKNOWN_DASHES = [2, 4];

interface Lanes {
  /** Links outside the chosen job, and those idle both ways: one faint line each. */
  quiet: Curve[];
  unknown: Curve[];
  byBand: Curve[][];
}

function colourOf({ palette, metric, spotlight }: Frame, band: number): string {
  if (band === UNKNOWN_BAND) return palette.unknown;
  // A job's light traffic must still show where it goes.
  return band === 0 && spotlight ? palette.muted : elementAt(palette.bands[metric], band);
}

function sortIntoLanes({ scene, values, spotlight }: Frame, kind: "cable" | "cell"): Lanes {
  const lanes: Lanes = { quiet: [], unknown: [], byBand: BAND_FLOORS.map(() => []) };
  const standsOut = (direction: Direction) =>
    spotlight ? spotlight.directions.has(direction) : bandOf(values[direction]) !== 0;

  scene.layout.shapes.forEach((shape, link) => {
    const whole = shape?.kind === kind ? scene.curve(2 * link) : null;
    if (!whole || !(scene.isInView(whole.x1) || scene.isInView(whole.x2))) return;
    const shown = [2 * link, 2 * link + 1].filter(standsOut);
    if (shown.length === 0) lanes.quiet.push(whole);
    else if (
      !spotlight &&
      shown.length === 2 &&
      shown.every((d) => bandOf(values[d]) === UNKNOWN_BAND)
    ) {
      lanes.unknown.push(whole);
    } else {
      for (const direction of shown) {
        const band = bandOf(values[direction]);
        const lane = band === UNKNOWN_BAND ? lanes.unknown : elementAt(lanes.byBand, band);
        lane.push(scene.curve(direction) ?? whole);
      }
    }
  });
  return lanes;
}

function strokeAll(
  context: Context,
  curves: Curve[],
  colour: string,
  width: number,
  offset: number,
) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  // One path for all would be slower, and crossings would not add up.
  for (const curve of curves) strokeCurve(context, offset === 0 ? curve : keepRight(curve, offset));
}

function fillArrow(context: Context, curve: Curve, size: number): void {
  // Off the middle, where the links of a fat tree cross.
  const [tip, behind] = [pointOn(curve, 0.68), pointOn(curve, 0.67)];
  const angle = Math.atan2(tip.y - behind.y, tip.x - behind.x);
  context.beginPath();
  context.moveTo(tip.x, tip.y);
  for (const turn of [-0.42, 0.42]) {
    context.lineTo(tip.x - size * Math.cos(angle + turn), tip.y - size * Math.sin(angle + turn));
  }
  context.fill();
}

function crowding(lines: number): number {
  return clamp((UNCROWDED_LINES / Math.max(1, lines)) ** 0.6, 0.08, 1);
}

/** Links between switches, the hottest on top. Each direction keeps to its right. */
export function drawCables(context: Context, frame: Frame): void {
  const { quiet, unknown, byBand } = sortIntoLanes(frame, "cable");
  const all = byBand.reduce((sum, curves) => sum + curves.length, quiet.length);
  // A small fabric has no clutter for its quiet links to recede from.
  const leastOpacity = Math.min(1, SPARSE_LINES / all);
  context.globalAlpha =
    Math.max(OPACITIES[0], leastOpacity) * crowding(all) * (frame.spotlight ? 0.45 : 1);
  strokeAll(context, quiet, elementAt(frame.palette.bands[frame.metric], 0), 1, 0);

  context.globalAlpha = 0.7 * crowding(unknown.length);
  context.setLineDash(frame.imported ? [] : UNKNOWN_DASHES);
  strokeAll(context, unknown, colourOf(frame, UNKNOWN_BAND), 1, 0);
  context.setLineDash([]);

  byBand.forEach((curves, band) => {
    const atLeastAsHot = byBand.slice(band).reduce((sum, hotter) => sum + hotter.length, 0);
    const leastWidth = frame.spotlight ? WIDTHS[FIRST_HOT_BAND] : 1;
    const width =
      atLeastAsHot > MOST_WIDE_LINES ? 1 : Math.max(leastWidth, elementAt(WIDTHS, band));
    const offset = width / 2 + 0.3;
    context.globalAlpha =
      Math.max(elementAt(OPACITIES, band), leastOpacity, frame.spotlight ? 0.75 : 0) *
      crowding(atLeastAsHot);
    strokeAll(context, curves, colourOf(frame, band), width, offset);
    if (band < FIRST_HOT_BAND || atLeastAsHot > MOST_ARROWS) return;
    context.fillStyle = colourOf(frame, band);
    for (const curve of curves) fillArrow(context, keepRight(curve, offset), 6 + 1.6 * width);
  });
  context.globalAlpha = 1;
}

/** Hosts' links: the upper lane leaves the host, and the lower one reaches it. */
export function drawStubs(context: Context, frame: Frame): void {
  const { quiet, unknown, byBand } = sortIntoLanes(frame, "cell");
  const width = clamp(frame.scene.rowHeight * 0.2, 1, 3.5);
  context.globalAlpha = frame.spotlight ? 0.25 : 0.5;
  strokeAll(context, quiet, elementAt(frame.palette.bands[frame.metric], 0), 1, 0);

  context.globalAlpha = 1;
  context.setLineDash(frame.imported ? [] : [2, 2]);
  strokeAll(context, unknown, colourOf(frame, UNKNOWN_BAND), 1, 0);
  context.setLineDash([]);
  byBand.forEach((curves, band) =>
    strokeAll(context, curves, colourOf(frame, band), width, width / 2 + 0.4),
  );
}

/** One link in full strength over a casing, both ways, whatever else is dimmed. */
export function drawRaisedLink(
  context: Context,
  frame: Frame,
  link: number,
  casing: string | null,
): void {
  const { scene, palette, values } = frame;
  const whole = scene.curve(2 * link);
  if (!whole) return;

  const width = casing ? 3 : 1.4;
  if (casing) {
    // A clearing, so that it stands apart in a thicket of hot links.
    context.globalAlpha = 0.8;
    strokeAll(context, [whole], palette.background, 25, 0);
    context.globalAlpha = 1;
    context.lineCap = "round";
    strokeAll(context, [whole], casing, 13, 0);
    strokeAll(context, [whole], palette.background, 10, 0);
    context.lineCap = "butt";
  }
  for (const direction of [2 * link, 2 * link + 1]) {
    const band = bandOf(values[direction]);
    const colour = colourOf({ ...frame, spotlight: null }, band);
    const lane = keepRight(scene.curve(direction) ?? whole, width / 2 + 0.4);
    context.setLineDash(band === UNKNOWN_BAND && !frame.imported ? UNKNOWN_DASHES : []);
    strokeAll(context, [lane], colour, width, 0);
    context.fillStyle = colour;
    if (casing && band > 0) fillArrow(context, lane, 15);
  }
  context.setLineDash([]);
}
