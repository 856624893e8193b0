/**
 * The slice of the map's width that is in view, as fractions of it. Zooming only widens the map,
 * so that every tier, and so both ends of a path, stay on the screen.
 */
export interface Camera {
  left: number;
  span: number;
}

export const WHOLE_MAP: Camera = { left: 0, span: 1 };

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** Moves right by a fraction of the view. */
export function pan({ left, span }: Camera, fraction: number): Camera {
  return { left: clamp(left + fraction * span, 0, 1 - span), span };
}

/** Magnifies by `factor`, holding still what is at the fraction `anchor` of the view. */
export function zoom(camera: Camera, factor: number, anchor: number, leastSpan: number): Camera {
  const span = clamp(camera.span / factor, Math.min(1, leastSpan), 1);
  return { left: clamp(camera.left + anchor * (camera.span - span), 0, 1 - span), span };
}

/** Brings a slice of the map into view, zooming out no more than it needs. */
export function reveal(camera: Camera, from: number, to: number): Camera {
  if (from >= camera.left && to <= camera.left + camera.span) return camera;
  const span = clamp((to - from) * 1.2, camera.span, 1);
  return { left: clamp((from + to - span) / 2, 0, 1 - span), span };
}
