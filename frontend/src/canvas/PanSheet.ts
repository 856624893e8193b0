import type { Scene } from "../domain/scene";
import { drawFabric } from "./drawMap";
import { contextOf, type Context, type Frame } from "./frame";

/** On each side, as a share of the map's width. */
const OVERSCAN = 0.3;
const SLOW_FRAME_MS = 22;
const REST_MS = 250;

/**
 * A picture wider than the map, which a pan slides instead of drawing every cable again. Cables
 * that leave the screen do not swing as it slides, so it is used only where drawing is slow, as it
 * is without a GPU, and only until the pan rests.
 */
export class PanSheet {
  private readonly canvas = document.createElement("canvas");
  /** What the canvas holds. */
  private drawn: Scene | null = null;
  private isSlow = false;
  private restTimer: number | null = null;

  /** `onRest` must draw the map afresh. */
  constructor(private readonly onRest: () => void) {}

  get isWanted(): boolean {
    return this.isSlow && this.restTimer !== null;
  }

  notePan(): void {
    this.stop();
    this.restTimer = window.setTimeout(() => {
      this.restTimer = null;
      if (this.isSlow) this.onRest();
    }, REST_MS);
  }

  stop(): void {
    if (this.restTimer !== null) window.clearTimeout(this.restTimer);
    this.restTimer = null;
  }

  /** After any change but a pan. */
  discard(): void {
    this.drawn = null;
  }

  /** The browser fills the pixels after the calls return, so the time runs until the next frame. */
  timeThisFrame(): void {
    const start = performance.now();
    requestAnimationFrame(() => (this.isSlow = performance.now() - start > SLOW_FRAME_MS));
  }

  /** Shows `scene`, from the picture if that reaches so far, or else from a new one. */
  paste(context: Context, scene: Scene, frameWith: (overscan: number) => Frame): void {
    const overscan = Math.round(scene.size.width * OVERSCAN);
    const offsetIn = (sheet: Scene) => scene.columnX(0) - sheet.columnX(0);
    if (!this.drawn || Math.abs(offsetIn(this.drawn) + overscan) > overscan) {
      const frame = frameWith(overscan);
      drawFabric(contextOf(this.canvas, frame.scene.size), frame);
      this.drawn = frame.scene;
    }
    // By whole pixels of the screen, which is a plain copy.
    context.save();
    context.resetTransform();
    context.drawImage(this.canvas, Math.round(offsetIn(this.drawn) * devicePixelRatio), 0);
    context.restore();
  }
}
