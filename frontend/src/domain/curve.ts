export interface Point {
  x: number;
  y: number;
}

/** A line from (x1, y1) to (x2, y2) whose middle is raised by `lift`, as a parabola. In pixels. */
export interface Curve {
  x1: number;
  y1: number;
  x2: number;
  y2: number;
  lift: number;
}

export function pointOn({ x1, y1, x2, y2, lift }: Curve, t: number): Point {
  return { x: x1 + (x2 - x1) * t, y: y1 + (y2 - y1) * t - 4 * lift * t * (1 - t) };
}

/** The same curve run from its other end. */
export function reversed({ x1, y1, x2, y2, lift }: Curve): Curve {
  return { x1: x2, y1: y2, x2: x1, y2: y1, lift };
}

/** The curve moved to the right of its direction of travel, like a lane of a road. */
export function keepRight({ x1, y1, x2, y2, lift }: Curve, distance: number): Curve {
  const scale = distance / (Math.hypot(x2 - x1, y2 - y1) || 1);
  const [dx, dy] = [(y1 - y2) * scale, (x2 - x1) * scale];
  if (lift === 0) return { x1: x1 + dx, y1: y1 + dy, x2: x2 + dx, y2: y2 + dy, lift };
  return { x1: x1 + distance, y1, x2: x2 - distance, y2, lift: lift - dy };
}

function distanceToSegment({ x, y }: Point, from: Point, to: Point): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const t = Math.max(0, Math.min(1, along));
  return Math.hypot(x - from.x - t * dx, y - from.y - t * dy);
}

export function distanceTo(curve: Curve, point: Point): number {
  const pieces = curve.lift === 0 ? 1 : 16;
  let least = Infinity;
  for (let i = 0; i < pieces; i++) {
    const [from, to] = [pointOn(curve, i / pieces), pointOn(curve, (i + 1) / pieces)];
    least = Math.min(least, distanceToSegment(point, from, to));
  }
  return least;
}
