import { UNKNOWN_BAND } from "../domain/bands";
import type { Cabling } from "../domain/bundles";
import type { Colouring } from "../domain/colouring";
import type { Curve } from "../domain/curve";
import { elementAt } from "../domain/elementAt";
import type { Direction, Fabric } from "../domain/fabric";
import type { LiveLoad } from "../domain/liveLoad";
import { QUIET, type Ink, type Paint } from "../domain/paint";
import type { Scene, Size } from "../domain/scene";
import type { Spotlight } from "../domain/spotlight";
import type { Palette } from "./palette";

export type Context = CanvasRenderingContext2D;

/** What the page asks the map to show. */
export interface Subject {
  fabric: Fabric;
  live: LiveLoad;
  /** It has no counters, so a link without a reading is nothing to point out. */
  imported: boolean;
  metric: Colouring;
  /** For colouring by errors: the count at each port that has any. Null until it is known. */
  errors: ReadonlyMap<Direction, number> | null;
  /** For colouring by job. */
  hues: Int8Array | null;
  /** The bands to show. None means all. */
  bands: readonly number[];
  spotlight: Spotlight | null;
  chosen: Direction | null;
  palette: Palette;
}

/** All that one drawing needs. */
export interface Frame extends Subject {
  scene: Scene;
  paint: Paint;
  /** The same without any filter, for what is chosen or pointed at. */
  fullPaint: () => Paint;
  cabling: Cabling;
}

/** Sizes a canvas, to be drawn on in CSS pixels. An opaque one is quicker to put on the screen. */
export function contextOf(canvas: HTMLCanvasElement, size: Size, { alpha = false } = {}): Context {
  const [width, height] = [
    Math.round(size.width * devicePixelRatio),
    Math.round(size.height * devicePixelRatio),
  ];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { alpha });
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.textBaseline = "middle";
  return context;
}

export function colourOf({ palette, metric, paint }: Frame, ink: Ink): string {
  if (ink === UNKNOWN_BAND) return palette.unknown;
  if (ink === QUIET) return palette.idle;
  // What a filter picks out must show even where it is idle.
  if (ink === 0) return palette.muted;
  if (metric === "job") return paint.isByJob ? elementAt(palette.hues, ink - 1) : palette.idle;
  return elementAt(palette.bands[metric], ink);
}

export function strokeCurve(context: Context, { x1, y1, x2, y2, lift }: Curve): void {
  context.beginPath();
  context.moveTo(x1, y1);
  if (lift === 0) context.lineTo(x2, y2);
  else context.quadraticCurveTo((x1 + x2) / 2, (y1 + y2) / 2 - 2 * lift, x2, y2);
  context.stroke();
}
