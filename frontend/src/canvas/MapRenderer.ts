import { Bundler } from "../domain/bundles";
import { pan, reveal, WHOLE_MAP, zoom, type Camera } from "../domain/camera";
import { errorHeat } from "../domain/colouring";
import type { Point } from "../domain/curve";
import { linkOf, type Direction, type Fabric } from "../domain/fabric";
import { hitTest, type Hit } from "../domain/hitTest";
import { layOut, type Layout } from "../domain/layout";
import { Paint, type Colours } from "../domain/paint";
import { Scene, type Size } from "../domain/scene";
import { drawFabric, drawHover, drawMargins } from "./drawMap";
import { contextOf, type Frame, type Subject } from "./frame";
import { PanSheet } from "./PanSheet";

/** Kept for as long as the topology is, since the pages that show a map come and go. */
const plans = new WeakMap<Fabric, { layout: Layout; bundler: Bundler }>();

function planOf(fabric: Fabric) {
  let plan = plans.get(fabric);
  if (!plan) {
    const layout = layOut(fabric);
    plan = { layout, bundler: new Bundler(layout) };
    plans.set(fabric, plan);
  }
  return plan;
}

function coloursOf({ fabric, live, metric, errors, hues }: Subject): Colours {
  const load = live.loadOn(fabric);
  if (metric === "job") return { values: load.utilization, hues: hues ?? new Int8Array() };
  if (metric !== "errors") return { values: load[metric] };
  return { values: errors ? errorHeat(errors, load.utilization) : new Float64Array() };
}

function paintsOf(subject: Subject): Pick<Frame, "paint" | "fullPaint"> {
  const { fabric, spotlight, bands } = subject;
  const colours = coloursOf(subject);
  const paint = new Paint(fabric.links.length, { ...colours, lit: spotlight?.directions, bands });
  let full = paint.isFiltered ? undefined : paint;
  return { paint, fullPaint: () => (full ??= new Paint(fabric.links.length, colours)) };
}

/** Keeps the map's two canvases up to date, drawing at most once a frame. Points are CSS pixels. */
export class MapRenderer {
  /** Told after each drawing of the map. */
  onDrawn?: (camera: Camera, isBundled: boolean) => void;
  private paints: ReturnType<typeof paintsOf> | null = null;
  private hovered: Hit | null = null;
  private isMapDirty = true;
  private readonly sheet = new PanSheet(() => this.redraw());

  private request: number | null = null;
  /** Kept, because asking the canvas in each frame would lay the page out early. */
  private size: Size | null = null;
  private readonly resizes = new ResizeObserver(() => this.measure());
  private unsubscribe: () => void;

  constructor(
    private readonly mapCanvas: HTMLCanvasElement,
    private readonly hoverCanvas: HTMLCanvasElement,
    private subject: Subject,
    private camera = WHOLE_MAP,
  ) {
    this.unsubscribe = subject.live.subscribe(() => this.repaint());
    this.resizes.observe(mapCanvas);
    if (document.fonts.status === "loading")
      void document.fonts.ready.then(() => mapCanvas.isConnected && this.redraw());
  }

  dispose(): void {
    this.unsubscribe();
    this.resizes.disconnect();
    this.sheet.stop();
    if (this.request !== null) cancelAnimationFrame(this.request);
  }

  show(subject: Subject): void {
    const previous = this.subject;
    this.subject = subject;
    if (subject.live !== previous.live) {
      this.unsubscribe();
      this.unsubscribe = subject.live.subscribe(() => this.repaint());
    }
    if (subject.fabric !== previous.fabric) {
      this.hover(null);
    } else if (subject.chosen !== null && subject.chosen !== previous.chosen) {
      this.revealLink(subject.chosen);
    } else if (subject.spotlight && subject.spotlight.key !== previous.spotlight?.key) {
      this.revealColumns(this.columnsOf(subject.spotlight.nodes));
    }
    this.repaint();
  }

  hitAt(point: Point): Hit | null {
    const { scene, paint, cabling } = this.frame();
    return hitTest(scene, point, (direction) => paint.heat(direction), cabling);
  }

  hover(hit: Hit | null): void {
    if (!hit && !this.hovered) return;
    this.hovered = hit;

    this.request ??= requestAnimationFrame(() => this.draw());
  }

  panBy(pixels: number): void {
    this.camera = pan(this.camera, pixels / this.scene().viewWidth);
    this.sheet.notePan();
    this.requestMap();
  }

  /** About the pixel column `x`, or else about the middle. */
  zoomBy(factor: number, x?: number): void {
    const scene = this.scene();
    const anchor = x === undefined ? 0.5 : scene.viewFraction(x);
    this.moveTo(zoom(this.camera, factor, anchor, scene.leastSpan));
  }

  fit(): void {
    this.moveTo(WHOLE_MAP);
  }

  private get layout(): Layout {
    return planOf(this.subject.fabric).layout;
  }

  private columnsOf(nodes: ReadonlySet<number>): number[] {
    const { cells, boxes } = this.layout;
    return [
      ...new Set(cells.flatMap(({ node, left }) => (nodes.has(node) ? [left, left + 1] : []))),
      ...boxes.flatMap(({ node, centre }) => (nodes.has(node) ? centre : [])),
    ];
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

  private repaint(): void {
    this.paints = null;
    this.redraw();
  }

  private redraw(): void {
    this.sheet.discard();
    this.requestMap();
  }

  private requestMap(): void {
    this.isMapDirty = true;
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  private measure(): Size {
    const { clientWidth: width, clientHeight: height } = this.mapCanvas;
    if (this.size && (this.size.width !== width || this.size.height !== height)) this.redraw();
    return (this.size = { width, height });
  }

  private scene(overscan = 0): Scene {
    return new Scene(this.layout, this.size ?? this.measure(), this.camera, overscan);
  }

  private frame(overscan = 0): Frame {
    const scene = this.scene(overscan);
    this.paints ??= paintsOf(this.subject);
    const { bundler } = planOf(this.subject.fabric);
    const cabling = bundler.cabling(...scene.columnsInView(), this.camera.span, this.paints.paint);
    return { ...this.subject, ...this.paints, scene, cabling };
  }

  private draw(): void {
    this.request = null;
    const frame = this.frame();
    const { scene, live, fabric } = frame;
    if (this.isMapDirty) {
      const context = contextOf(this.mapCanvas, scene.size);
      if (this.sheet.isWanted) {
        this.sheet.paste(context, scene, (overscan) => this.frame(overscan));
      } else {
        this.sheet.timeThisFrame();
        drawFabric(context, frame);
      }
      drawMargins(context, frame);
      // Which sweep is on the screen, for tests and benchmarks.
      this.mapCanvas.dataset.sweep = String(
        fabric.version === live.topologyVersion ? live.at : null,
      );
      this.onDrawn?.(this.camera, frame.cabling.bundles.length > 0);
    }
    this.isMapDirty = false;
    // Without a GPU, even an empty layer takes time to lay over the map.
    this.hoverCanvas.hidden = !this.hovered;
    if (this.hovered)
      drawHover(contextOf(this.hoverCanvas, scene.size, { alpha: true }), frame, this.hovered);
  }
}
