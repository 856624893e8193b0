import { UNKNOWN_BAND } from "../domain/bands";
import { isSparse, type Bundle } from "../domain/bundles";
import { clamp } from "../domain/camera";
import { keepRight, pointOn, reversed, type Curve } from "../domain/curve";
import { elementAt } from "../domain/elementAt";
import { INKS, QUIET, type Ink } from "../domain/paint";
import { colourOf, strokeCurve, type Context, type Frame } from "./frame";

// Width and opacity rise with the band, so that colour is never the only sign.
const WIDTHS = [1, 1, 1, 1.2, 1.6, 2.1, 2.6] as const;
const OPACITIES = [0.3, 0.45, 0.6, 0.75, 0.9, 1, 1] as const;
/** The band whose width and opacity every job is drawn with. */
const JOB_WEIGHT = 3;
const FIRST_HOT_BAND = 4;
const MOST_ARROWS = 60;
/** More lines than this are drawn fainter, or they would merge into a wall. */
const UNCROWDED_LINES = 250;
/** More than this are drawn a pixel wide, which is also several times cheaper without a GPU. */
const MOST_WIDE_LINES = 120;
const SPARSE_LINES = 60;
const MOST_DOUBLED_LINKS = 300;
const UNKNOWN_DASHES = [2, 4];

interface Lanes {
  /** Links that no filter picks, and those idle both ways: one faint line each. */
  quiet: Curve[];
  unknown: Curve[];
  byInk: Curve[][];
}

function sortIntoLanes({ scene, paint, cabling }: Frame): Lanes {
  const lanes: Lanes = { quiet: [], unknown: [], byInk: Array.from({ length: INKS }, () => []) };
  for (const link of cabling.links) {
    const curve = scene.curve(2 * link);
    if (!curve) continue;
    const [forth, back] = [paint.ink(2 * link), paint.ink(2 * link + 1)];
    if (forth === QUIET && back === QUIET) lanes.quiet.push(curve);
    if (forth === UNKNOWN_BAND || back === UNKNOWN_BAND) lanes.unknown.push(curve);
    lanes.byInk[forth]?.push(curve);
    // In a crowd, one line stands for two lanes that look alike.
    if (back !== forth || cabling.links.length <= MOST_DOUBLED_LINKS)
      lanes.byInk[back]?.push(reversed(curve));
  }
  return lanes;
}

function strokeAll(context: Context, curves: Curve[], colour: string, width: number, offset = 0) {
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

/** Single links between switches, the hottest on top. Each direction keeps to its right. */
export function drawCables(context: Context, frame: Frame): void {
  const { paint, imported } = frame;
  const { quiet, unknown, byInk } = sortIntoLanes(frame);
  const all = byInk.reduce((sum, curves) => sum + curves.length, quiet.length);
  // A small fabric has no clutter for its quiet links to recede from.
  const leastOpacity = Math.min(1, SPARSE_LINES / all);
  context.globalAlpha =
    Math.max(OPACITIES[0], leastOpacity) * crowding(all) * (paint.isFiltered ? 0.45 : 1);
  strokeAll(context, quiet, colourOf(frame, QUIET), 1);

  context.globalAlpha = (imported && !paint.isFiltered ? 0.45 : 0.8) * crowding(unknown.length);
  // Dashes cost too much in their thousands, and could not be made out.
  if (!imported && unknown.length <= UNCROWDED_LINES) context.setLineDash(UNKNOWN_DASHES);
  strokeAll(context, unknown, colourOf(frame, UNKNOWN_BAND), 1);
  context.setLineDash([]);

  byInk.forEach((curves, ink) => {
    if (curves.length === 0) return;
    const band = paint.isByJob ? JOB_WEIGHT : ink;
    const rivals = byInk
      .slice(paint.isByJob ? 0 : ink)
      .reduce((sum, { length }) => sum + length, 0);
    const leastWidth = paint.isFiltered ? WIDTHS[FIRST_HOT_BAND] : 1;
    const isThin = rivals > (frame.cabling.bundles.length > 0 ? SPARSE_LINES : MOST_WIDE_LINES);
    const width = isThin ? 1 : Math.max(leastWidth, elementAt(WIDTHS, band));
    const offset = width / 2 + 0.3;
    context.globalAlpha =
      Math.max(elementAt(OPACITIES, band), leastOpacity, paint.isFiltered ? 0.85 : 0) *
      crowding(rivals);
    strokeAll(context, curves, colourOf(frame, ink), width, offset);
    if ((band < FIRST_HOT_BAND && !paint.isFiltered) || rivals > MOST_ARROWS) return;
    context.fillStyle = colourOf(frame, ink);
    for (const curve of curves) fillArrow(context, keepRight(curve, offset), 6 + 1.6 * width);
  });
  context.globalAlpha = 1;
}

/** A bundle's two lanes, or one where both would look alike. */
function lanesOf({ scene, paint }: Frame, bundle: Bundle) {
  const [curve, width] = [scene.bundleCurve(bundle), scene.laneWidth(bundle)];
  const { along: forth, against: back } = isSparse(paint)
    ? { along: QUIET, against: QUIET }
    : paint.blend(bundle.directions);
  if (forth === back) return [{ ink: forth, curve, width: width > 1 ? 2 * width : 1 }];
  return [
    { ink: forth, curve: keepRight(curve, width / 2), width },
    { ink: back, curve: keepRight(reversed(curve), width / 2), width },
  ];
}

function bundleOpacity({ paint }: Frame, ink: Ink): number {
  if (ink === QUIET) return paint.isFiltered ? 0.12 : 0.24;
  if (ink === UNKNOWN_BAND) return 0.24;
  return 0.7 * elementAt(OPACITIES, paint.isByJob ? FIRST_HOT_BAND : ink);
}

export function drawBundles(context: Context, frame: Frame, bundles: Bundle[], raised = false) {
  const lanes = bundles.flatMap((bundle) => lanesOf(frame, bundle)).sort((a, b) => a.ink - b.ink);
  for (const { ink, curve, width } of lanes) {
    context.globalAlpha = raised
      ? 1
      : Math.min(1, bundleOpacity(frame, ink) * (width > 1 ? 1 : 1.5));
    context.setLineDash(ink === UNKNOWN_BAND && !frame.imported ? [8, 8] : []);
    strokeAll(context, [curve], colourOf(frame, ink), width);
  }
  context.setLineDash([]);
  context.globalAlpha = 1;
}

/** One link in full strength over a casing, both ways, whatever else is dimmed. */
export function drawRaisedLink(
  context: Context,
  frame: Frame,
  link: number,
  casing: string | null,
) {
  const { scene, palette } = frame;
  const whole = scene.curve(2 * link);
  if (!whole) return;

  const width = casing ? 3 : 1.4;
  if (casing) {
    // A clearing, so that it stands apart in a thicket of hot links.
    context.globalAlpha = 0.8;
    strokeAll(context, [whole], palette.background, 25);
    context.globalAlpha = 1;
    context.lineCap = "round";
    strokeAll(context, [whole], casing, 13);
    strokeAll(context, [whole], palette.background, 10);
    context.lineCap = "butt";
  }
  [whole, reversed(whole)].forEach((curve, way) => {
    const ink = frame.fullPaint().ink(2 * link + way);
    const lane = keepRight(curve, width / 2 + 0.4);
    context.setLineDash(ink === UNKNOWN_BAND && !frame.imported ? UNKNOWN_DASHES : []);
    strokeAll(context, [lane], colourOf(frame, ink), width);
    context.fillStyle = colourOf(frame, ink);
    if (casing && ink > 0) fillArrow(context, lane, 15);
  });
  context.setLineDash([]);
}
