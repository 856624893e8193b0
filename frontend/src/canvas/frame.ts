import type { Curve } from "../domain/curve";
import type { Direction, Fabric } from "../domain/fabric";
import type { Spotlight } from "../domain/jobs";
import type { Metric } from "../domain/liveLoad";
import type { Scene } from "../domain/scene";
import type { Palette } from "./palette";

export type Context = CanvasRenderingContext2D;

/** What the page asks the map to show. */
export interface Subject {
  fabric: Fabric;
  /** It has no counters, so a link without a reading is nothing to point out. */
  imported: boolean;
  metric: Metric;
  spotlight: Spotlight | null;
  chosen: Direction | null;
  palette: Palette;
}

/** All that one drawing needs. */
export interface Frame extends Subject {
  scene: Scene;
  values: Float64Array;
}

export function strokeCurve(context: Context, { x1, y1, x2, y2, lift }: Curve): void {
  context.beginPath();
  context.moveTo(x1, y1);
  if (lift === 0) context.lineTo(x2, y2);
  else context.quadraticCurveTo((x1 + x2) / 2, (y1 + y2) / 2 - 2 * lift, x2, y2);
  context.stroke();
}
