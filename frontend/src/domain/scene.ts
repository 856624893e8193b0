import type { Bundle, BundleEnd } from "./bundles";
import { clamp, type Camera } from "./camera";
import { reversed, type Curve, type Point } from "./curve";
import { elementAt } from "./elementAt";
import { linkOf, type Direction } from "./fabric";
import type { Box, Cable, Cell, Layout, Plug } from "./layout";

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

/** The strip on the left that names the tiers. */
export const GUTTER = 70;
/** The strip under a pod that names it. */
export const POD_CAPTION = 17;
const MARGIN = 14;
const BOX_HEIGHT = 20;
const WIDEST_COLUMN = 210;
const WIDEST_UPPER_BOX = 150;
/** A box's width for each cable on an edge, at which the ports' numbers fit. */
const PORT_ROOM = 19;
const WIDEST_LANE = 7;
const LONGEST_STUB = 22;
const HIGHEST_ARC = 44;
const STACK_DROP = 6;

/** A layout as seen through a camera, in CSS pixels. */
export class Scene {
  /** With the overscan. */
  readonly size: Size;
  readonly columnWidth: number;
  readonly rowHeight: number;
  /** The width that the camera's span fills. */
  readonly viewWidth: number;
  /** Where the first row of hosts begins. */
  readonly rowsTop: number;
  private readonly originX: number;
  private readonly leafY: number;
  private readonly tierGap: number;

  /** An `overscan` adds so many pixels on each side of the same picture. */
  constructor(
    readonly layout: Layout,
    size: Size,
    readonly camera: Camera,
    private readonly overscan = 0,
  ) {
    this.size = { ...size, width: size.width + 2 * overscan };
    const columns = Math.max(1, layout.columns);
    const room = Math.max(1, size.width - GUTTER - 2 * MARGIN);
    this.viewWidth = Math.min(room, columns * WIDEST_COLUMN);
    this.columnWidth = this.viewWidth / camera.span / columns;
    this.originX =
      overscan +
      GUTTER +
      MARGIN +
      (room - this.viewWidth) / 2 -
      camera.left * columns * this.columnWidth;

    this.rowHeight = clamp((size.height * 0.38) / Math.max(1, layout.rows), 3, 22);
    const above = HIGHEST_ARC + BOX_HEIGHT / 2;
    const foot = MARGIN + (layout.pods.length > 0 ? POD_CAPTION - 4 : 0);
    const below = BOX_HEIGHT / 2 + STACK_DROP + layout.rows * this.rowHeight + foot;
    const spare = size.height - above - below;
    this.tierGap = clamp(spare / Math.max(1, layout.tiers - 1), 1, this.viewWidth * 0.45);
    this.leafY = above + (spare + this.tierGap * (layout.tiers - 1)) / 2;
    this.rowsTop = this.leafY + BOX_HEIGHT / 2 + STACK_DROP;
  }

  /** The camera's span at which every name and port number has room. */
  get leastSpan(): number {
    const columnWidth = this.layout.boxes.reduce(
      (most, { room, plugs }) =>
        Math.max(most, Math.max(WIDEST_UPPER_BOX, plugs * PORT_ROOM + 16) / room),
      WIDEST_COLUMN,
    );
    return this.viewWidth / (columnWidth * this.layout.columns);
  }

  /** Where a pixel column lies in the camera's span, as a fraction. */
  viewFraction(x: number): number {
    return 0.5 + (x - (this.size.width + GUTTER) / 2) / this.viewWidth;
  }

  columnX(column: number): number {
    return this.originX + column * this.columnWidth;
  }

  columnsInView(): [left: number, right: number] {
    const columnAt = (x: number) => (x - this.originX) / this.columnWidth;
    return [columnAt(GUTTER), columnAt(this.size.width)];
  }

  boxesInView(): Box[] {
    const [from, to] = this.columnsInView();
    return this.layout.boxes.filter(
      ({ centre, room }) => centre + room >= from && centre - room <= to,
    );
  }

  cellsInView(): Cell[] {
    const [from, to] = this.columnsInView();
    const { cells } = this.layout;
    const firstPast = (column: number) => {
      let [low, high] = [0, cells.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (elementAt(cells, middle).left > column) high = middle;
        else low = middle + 1;
      }
      return low;
    };
    return cells.slice(firstPast(from - 1), firstPast(to));
  }

  tierY(tier: number): number {
    return this.leafY - tier * this.tierGap;
  }

  isInView(left: number, right = left): boolean {
    return right >= GUTTER && left <= this.size.width;
  }

  boxRect(box: Box): Rect {
    const room = box.room * this.columnWidth;
    const filled = room - Math.min(box.tier === 0 ? 6 : 16, room * 0.12);
    const widest = Math.max(WIDEST_UPPER_BOX, box.plugs * PORT_ROOM);
    const width = box.tier === 0 ? filled : Math.min(filled, widest);
    const x = this.originX + box.centre * this.columnWidth - width / 2;
    return { x, y: this.tierY(box.tier) - BOX_HEIGHT / 2, width, height: BOX_HEIGHT };
  }

  /** The line that a stack's host links branch from. */
  trunkX(left: number): number {
    return this.columnX(left) + Math.min(this.columnWidth * 0.17, 8 + this.columnWidth * 0.06, 24);
  }

  cellRect({ left, row }: Cell): Rect {
    const x = this.originX + left * this.columnWidth;
    return {
      x,
      y: this.rowsTop + row * this.rowHeight,
      width: this.columnWidth,
      height: this.rowHeight,
    };
  }

  /** From the sender to the receiver. Null for a link that is not drawn. */
  curve(direction: Direction): Curve | null {
    const shape = this.layout.shapes[linkOf(direction)];
    if (!shape) return null;
    const curve = shape.kind === "cell" ? this.stub(shape) : this.cable(shape);
    const isForward = shape.kind === "cell" ? direction === shape.toHost : direction % 2 === 0;
    return isForward ? curve : reversed(curve);
  }

  /** A host's link, from its trunk to the host. */
  stub(cell: Cell): Curve {
    const x1 = this.trunkX(cell.left);
    const y = this.rowsTop + (cell.row + 0.5) * this.rowHeight;
    const length = clamp(this.columnWidth * 0.5, Math.min(4, this.columnWidth * 0.8), LONGEST_STUB);
    return { x1, y1: y, x2: x1 + length, y2: y, lift: 0 };
  }

  /** Along the bundle's directions. */
  bundleCurve({ from, to }: Bundle): Curve {
    const pointAt = (end: BundleEnd, far: BundleEnd) => {
      const { x, y, width, height } = this.bunchRect(end);
      const isDownward = far.bunch.first.tier < end.bunch.first.tier;
      return {
        x: x + (width * (end.slot + 0.5)) / end.bunch.bundles,
        y: isDownward ? y + height : y,
      };
    };
    return this.between(pointAt(from, to), pointAt(to, from));
  }

  /** Of each of a bundle's two lanes. */
  laneWidth({ from, to, directions }: Bundle): number {
    const room = Math.min(
      ...[from, to].map((end) => this.bunchRect(end).width / end.bunch.bundles),
    );
    const width = Math.min(room * 0.3, Math.sqrt(directions.length) / 2, WIDEST_LANE);
    return width < 1.2 ? 1 : width;
  }

  plugPoint({ box, offset }: Plug, far: Plug): Point {
    const { x, y, width, height } = this.boxRect(box);
    return { x: x + width * (0.5 + offset * 0.8), y: far.box.tier < box.tier ? y + height : y };
  }

  private cable({ a, b }: Cable): Curve {
    return this.between(this.plugPoint(a, b), this.plugPoint(b, a));
  }

  private bunchRect({ bunch }: BundleEnd): Rect {
    const [first, last] = [this.boxRect(bunch.first), this.boxRect(bunch.last)];
    return { ...first, width: last.x + last.width - first.x };
  }

  /** Cables within a tier, and from a switch to itself, arch over it. */
  private between(from: Point, to: Point): Curve {
    const [x1, x2] = [this.drawnIn(from.x), this.drawnIn(to.x)];
    const arch = Math.min(HIGHEST_ARC - 6, 12 + 1.3 * Math.sqrt(Math.abs(x2 - x1)));
    return { x1, y1: from.y, x2, y2: to.y, lift: from.y === to.y ? arch : 0 };
  }

  /** Brings an end that is far off the screen nearer, or its cable would lie flat along the tier. */
  private drawnIn(x: number): number {
    const edge = clamp(x, this.overscan, this.size.width - this.overscan);
    const reach = this.size.width / 2 - this.overscan || 1;
    return edge + reach * Math.asinh((x - edge) / reach);
  }
}
