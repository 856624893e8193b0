import { pan, reveal, WHOLE_MAP, zoom, type Camera } from "../domain/camera";
import type { Point } from "../domain/curve";
import { linkOf, type Direction } from "../domain/fabric";
import { hitTest, type Hit } from "../domain/hitTest";
import { layOut, type Layout } from "../domain/layout";
import type { LiveLoad } from "../domain/liveLoad";
import { Scene, type Size } from "../domain/scene";
import { drawHover, drawMap } from "./drawMap";
import type { Context, Frame, Subject } from "./frame";

function contextOf(canvas: HTMLCanvasElement, size: Size): Context {
  const [width, height] = [
    Math.round(size.width * devicePixelRatio),
    Math.round(size.height * devicePixelRatio),
  ];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.textBaseline = "middle";
  return context;
}

/** Keeps the map's two canvases up to date, drawing at most once a frame. Points are CSS pixels. */
export class MapRenderer {
  private layout: Layout;
  private camera = WHOLE_MAP;
  private hovered: Hit | null = null;
  private isMapDirty = true;
  private request: number | null = null;
  private readonly resizes = new ResizeObserver(() => this.redraw());
  private readonly unsubscribe: () => void;

  constructor(
    private readonly mapCanvas: HTMLCanvasElement,
    private readonly hoverCanvas: HTMLCanvasElement,
    private readonly live: LiveLoad,
    private subject: Subject,
  ) {
    this.layout = layOut(subject.fabric);
    this.unsubscribe = live.subscribe(() => this.redraw());
    this.resizes.observe(mapCanvas);
    void document.fonts.ready.then(() => mapCanvas.isConnected && this.redraw());
  }

  dispose(): void {
    this.unsubscribe();
    this.resizes.disconnect();
    if (this.request !== null) cancelAnimationFrame(this.request);
  }

  show(subject: Subject): void {
    const previous = this.subject;
    this.subject = subject;
    if (subject.fabric !== previous.fabric) {
      this.layout = layOut(subject.fabric);
      this.hovered = null;
    } else if (subject.chosen !== null && subject.chosen !== previous.chosen) {
      this.revealLink(subject.chosen);
    } else if (subject.spotlight && subject.spotlight.job !== previous.spotlight?.job) {
      const { adapters } = subject.spotlight;
      const cells = this.layout.cells.filter(({ node }) => adapters.has(node));
      this.revealColumns([...new Set(cells.flatMap(({ left }) => [left, left + 1]))]);
    }
    this.redraw();
  }

  hitAt(point: Point): Hit | null {
    const { scene, values, spotlight } = this.frame();
    const heat = (direction: Direction) =>
      spotlight ? Number(spotlight.directions.has(direction)) : values[direction] || 0;
    return hitTest(scene, point, heat);
  }

  hover(hit: Hit | null): void {
    this.hovered = hit;
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  panBy(pixels: number): void {
    this.moveTo(pan(this.camera, pixels / this.frame().scene.viewWidth));
  }

  /** About the pixel column `x`, or else about the middle. */
  zoomBy(factor: number, x?: number): void {
    const { scene } = this.frame();
    this.moveTo(
      zoom(this.camera, factor, x === undefined ? 0.5 : scene.viewFraction(x), scene.leastSpan),
    );
  }

  fit(): void {
    this.moveTo(WHOLE_MAP);
  }

  private revealLink(direction: Direction): void {
    const shape = this.layout.shapes[linkOf(direction)];
    if (shape?.kind === "cell") this.revealColumns([shape.left, shape.left + 1]);
    if (shape?.kind === "cable") this.revealColumns([shape.a.box.centre, shape.b.box.centre]);
  }

  private revealColumns(ends: number[]): void {
    if (ends.length === 0) return;
    const { columns } = this.layout;
    this.camera = reveal(this.camera, Math.min(...ends) / columns, Math.max(...ends) / columns);
  }

  private moveTo(camera: Camera): void {
    this.camera = camera;
    this.redraw();
  }

  private redraw(): void {
    this.isMapDirty = true;
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  private frame(): Frame {
    const size = { width: this.mapCanvas.clientWidth, height: this.mapCanvas.clientHeight };
    const values = this.live.loadOn(this.subject.fabric)[this.subject.metric];
    return { ...this.subject, values, scene: new Scene(this.layout, size, this.camera) };
  }

  private draw(): void {
    this.request = null;
    const frame = this.frame();
    if (this.isMapDirty) drawMap(contextOf(this.mapCanvas, frame.scene.size), frame);
    this.isMapDirty = false;
    drawHover(contextOf(this.hoverCanvas, frame.scene.size), frame, this.hovered);
  }
}
