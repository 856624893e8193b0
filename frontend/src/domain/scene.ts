import { clamp, type Camera } from "./camera";
import { reversed, type Curve, type Point } from "./curve";
import { linkOf, type Direction } from "./fabric";
import type { Box, Cable, Cell, Layout, Plug } from "./layout";

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

/** The strip on the left that names the tiers. */
export const GUTTER = 70;
const MARGIN = 14;
const BOX_HEIGHT = 20;
const WIDEST_COLUMN = 210;
const WIDEST_UPPER_BOX = 150;
const LONGEST_STUB = 22;
const HIGHEST_ARC = 44;
const STACK_DROP = 6;

/** A layout as seen through a camera, in CSS pixels. */
export class Scene {
  readonly columnWidth: number;
  readonly rowHeight: number;
  /** The width that the camera's span fills. */
  readonly viewWidth: number;
  /** Where the first row of hosts begins. */
  readonly rowsTop: number;
  private readonly originX: number;
  private readonly leafY: number;
  private readonly tierGap: number;

  constructor(
    readonly layout: Layout,
    readonly size: Size,
    readonly camera: Camera,
  ) {
    const columns = Math.max(1, layout.columns);
    const room = Math.max(1, size.width - GUTTER - 2 * MARGIN);
    this.viewWidth = Math.min(room, columns * WIDEST_COLUMN);
    this.columnWidth = this.viewWidth / camera.span / columns;
    this.originX =
      GUTTER + MARGIN + (room - this.viewWidth) / 2 - camera.left * columns * this.columnWidth;

    this.rowHeight = clamp((size.height * 0.38) / Math.max(1, layout.rows), 3, 22);
    const above = HIGHEST_ARC + BOX_HEIGHT / 2;
    const below = BOX_HEIGHT / 2 + STACK_DROP + layout.rows * this.rowHeight + MARGIN;
    const spare = size.height - above - below;
    this.tierGap = clamp(spare / Math.max(1, layout.tiers - 1), 1, this.viewWidth * 0.45);
    this.leafY = above + (spare + this.tierGap * (layout.tiers - 1)) / 2;
    this.rowsTop = this.leafY + BOX_HEIGHT / 2 + STACK_DROP;
  }

  /** The camera's span at which every label has room. */
  get leastSpan(): number {
    const narrowest = this.layout.boxes.reduce((least, box) => Math.min(least, box.room), 1);
    const columnWidth = Math.max(WIDEST_COLUMN, WIDEST_UPPER_BOX / narrowest);
    return this.viewWidth / (columnWidth * this.layout.columns);
  }

  /** Where a pixel column lies in the camera's span, as a fraction. */
  viewFraction(x: number): number {
    return 0.5 + (x - (this.size.width + GUTTER) / 2) / this.viewWidth;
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
    const width = box.tier === 0 ? filled : Math.min(filled, WIDEST_UPPER_BOX);
    const x = this.originX + box.centre * this.columnWidth - width / 2;
    return { x, y: this.tierY(box.tier) - BOX_HEIGHT / 2, width, height: BOX_HEIGHT };
  }

  /** The line that a stack's host links branch from. */
  trunkX(left: number): number {
    return this.originX + left * this.columnWidth + Math.min(10, this.columnWidth * 0.17);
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

  private cable({ a, b }: Cable): Curve {
    const [from, to] = [this.plugPoint(a, b), this.plugPoint(b, a)];
    // Cables within a tier, and from a switch to itself, arch over it.
    const arch = Math.min(HIGHEST_ARC - 6, 12 + 1.3 * Math.sqrt(Math.abs(to.x - from.x)));
    return {
      x1: from.x,
      y1: from.y,
      x2: to.x,
      y2: to.y,
      lift: a.box.tier === b.box.tier ? arch : 0,
    };
  }

  private plugPoint({ box, offset }: Plug, far: Plug): Point {
    const { x, y, width, height } = this.boxRect(box);
    return { x: x + width * (0.5 + offset * 0.8), y: far.box.tier < box.tier ? y + height : y };
  }
}
