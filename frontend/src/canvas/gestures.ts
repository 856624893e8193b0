import type { Point } from "../domain/curve";
import type { MapRenderer } from "./MapRenderer";

export interface GestureListener {
  /** Null when the pointer leaves, or moves the map. */
  onPoint(point: Point | null): void;
  onClick(point: Point): void;
  /** The page around the map scrolls, so the wheel zooms only with Ctrl. */
  sharesWheel: boolean;
}

export const ZOOM_STEP = 1.8;
const KEY_PAN_PIXELS = 120;
/** A press that travels less than this is a click. */
const DRAG_THRESHOLD = 4;
const PIXELS_PER_WHEEL_LINE = 24;

function bindKeys(surface: HTMLElement, map: MapRenderer, signal: AbortSignal): void {
  const actions: Partial<Record<string, () => void>> = {
    ArrowLeft: () => map.panBy(-KEY_PAN_PIXELS),
    ArrowRight: () => map.panBy(KEY_PAN_PIXELS),
    "+": () => map.zoomBy(ZOOM_STEP),
    "=": () => map.zoomBy(ZOOM_STEP),
    "-": () => map.zoomBy(1 / ZOOM_STEP),
    "0": () => map.fit(),
  };
  surface.addEventListener(
    "keydown",
    (event) => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    },
    { signal },
  );
}

/** Pans and zooms `map` by pointer, wheel and keys, until the returned function is called. */
export function bindGestures(
  surface: HTMLElement,
  map: MapRenderer,
  listener: GestureListener,
): () => void {
  const bindings = new AbortController();
  const on = <K extends keyof HTMLElementEventMap>(
    type: K,
    handle: (event: HTMLElementEventMap[K]) => void,
  ) => surface.addEventListener(type, handle, { signal: bindings.signal, passive: false });
  const pointOf = (event: MouseEvent) => {
    const { left, top } = surface.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  let press: { x: number; isDrag: boolean } | null = null;

  on("pointerdown", (event) => {
    if (event.button !== 0) return;
    press = { x: event.clientX, isDrag: false };
    surface.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    if (!press) {
      listener.onPoint(pointOf(event));
    } else if (press.isDrag || Math.abs(event.clientX - press.x) >= DRAG_THRESHOLD) {
      map.panBy(press.x - event.clientX);
      press = { x: event.clientX, isDrag: true };
      listener.onPoint(null);
    }
  });
  on("pointerup", (event) => {
    if (press && !press.isDrag) listener.onClick(pointOf(event));
    press = null;
  });
  on("pointercancel", () => (press = null));
  on("pointerleave", () => listener.onPoint(null));
  on("wheel", (event) => {
    if (listener.sharesWheel && !event.ctrlKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
    // A pinch on a touchpad arrives as small wheel steps with Ctrl held.
    const rate = event.ctrlKey ? 0.01 : 0.003;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) map.panBy(event.deltaX * unit);
    else map.zoomBy(Math.exp(-event.deltaY * unit * rate), pointOf(event).x);
    listener.onPoint(null);
  });
  bindKeys(surface, map, bindings.signal);
  return () => bindings.abort();
}
