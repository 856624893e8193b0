import { clamp } from "../domain/camera";
import { formatCount } from "../domain/format";
import type { Box, Cell } from "../domain/layout";
import { endingsOf } from "../domain/names";
import { GUTTER } from "../domain/scene";
import { strokeCurve, type Context, type Frame } from "./frame";

const NARROWEST_LABEL = 26;
const NARROWEST_NUMBER = 17;
const LOWEST_LABELLED_ROW = 10;
const NARROWEST_DOTTED_COLUMN = 9;

/** The longest ending of a name that fits. Digits count as zeros, so that a row shortens alike. */
function fitted(context: Context, name: string, room: number): string | undefined {
  return endingsOf(name).find(
    (ending) => context.measureText(ending.replace(/\d/g, "0")).width <= room,
  );
}

export function drawTrunks(context: Context, { scene, palette }: Frame): void {
  if (scene.columnWidth < NARROWEST_DOTTED_COLUMN) return;
  context.strokeStyle = palette.boxEdge;
  context.lineWidth = 1;
  context.globalAlpha = 0.6;
  for (const { box, left, rows } of scene.layout.stacks) {
    const x = Math.floor(scene.trunkX(left)) + 0.5;
    if (!scene.isInView(x)) continue;
    const [y1, y2] = [scene.tierY(0), scene.rowsTop + (rows - 0.5) * scene.rowHeight];
    strokeCurve(context, { x1: x, y1, x2: x, y2, lift: 0 });
    if (box.tier === 0) continue;
    const rect = scene.boxRect(box);
    strokeCurve(context, {
      x1: clamp(x, rect.x, rect.x + rect.width),
      y1: scene.tierY(box.tier),
      x2: x,
      y2: y1,
      lift: 0,
    });
  }
  context.globalAlpha = 1;
}

/** Tints the rows of some hosts, which shows at any zoom. */
export function tintCells(context: Context, { scene }: Frame, cells: Cell[], colour: string): void {
  context.fillStyle = colour;
  context.globalAlpha = scene.columnWidth < NARROWEST_DOTTED_COLUMN ? 0.55 : 0.16;
  for (const cell of cells) {
    const { x, y, width, height } = scene.cellRect(cell);
    const inset = Math.min(3, width * 0.06);
    context.fillRect(x + inset, y + 0.5, width - 2 * inset, height - 1);
  }
  context.globalAlpha = 1;
}

export function outlineCell(context: Context, { scene }: Frame, cell: Cell, colour: string): void {
  const { x, y, width, height } = scene.cellRect(cell);
  // Wide enough to find on a map of thousands.
  const spread = Math.max(0, (12 - width) / 2);
  context.strokeStyle = colour;
  context.lineWidth = 1.5;
  context.beginPath();
  context.roundRect(x + 1 - spread, y, width - 2 + 2 * spread, height, 4);
  context.stroke();
}

export function drawHosts(context: Context, { scene, fabric, palette, spotlight }: Frame): void {
  if (scene.columnWidth < NARROWEST_DOTTED_COLUMN) return;
  const radius = clamp(Math.min(scene.columnWidth * 0.11, scene.rowHeight * 0.27), 1, 4);
  context.font = `${scene.rowHeight < 14 ? 10 : 11}px ${palette.font}`;
  context.textAlign = "left";
  for (const cell of scene.layout.cells) {
    const { x, width } = scene.cellRect(cell);
    if (!scene.isInView(x, x + width)) continue;
    const { x2, y2 } = scene.stub(cell);
    const isLit = spotlight?.adapters.has(cell.node) ?? false;
    context.globalAlpha = spotlight && !isLit ? 0.4 : 1;
    context.fillStyle = isLit ? palette.accent : palette.boxEdge;
    context.beginPath();
    context.arc(x2 + radius + 1, y2, radius, 0, 2 * Math.PI);
    context.fill();

    if (scene.rowHeight < LOWEST_LABELLED_ROW) continue;
    const labelX = x2 + 2 * radius + 6;
    const room = x + width - labelX;
    const name = fabric.label(cell.node);
    if (room < NARROWEST_LABEL) continue;
    const label = fitted(context, room > 120 ? name : (fabric.node(cell.node).host ?? name), room);
    context.fillStyle = isLit ? palette.text : palette.muted;
    if (label !== undefined) context.fillText(label, labelX, y2 + 0.5);
  }
  context.globalAlpha = 1;
}

export function drawBox(context: Context, frame: Frame, box: Box, outline: string | null): void {
  const { scene, fabric, palette } = frame;
  const { x, y, width, height } = scene.boxRect(box);
  if (!scene.isInView(x, x + width)) return;
  if (width < 6) {
    context.fillStyle = outline ?? palette.boxEdge;
    context.fillRect(x, y, width, height);
    return;
  }
  context.fillStyle = palette.box;
  context.strokeStyle = outline ?? palette.boxEdge;
  context.lineWidth = outline ? 1.5 : 1;
  context.beginPath();
  context.roundRect(
    Math.round(x) + 0.5,
    Math.round(y) + 0.5,
    Math.round(width) - 1,
    height - 1,
    Math.min(4, width / 5),
  );
  context.fill();
  context.stroke();

  if (width < NARROWEST_NUMBER) return;
  context.font = `500 ${width < 56 ? 10 : 11}px ${palette.font}`;
  context.textAlign = "center";
  context.fillStyle = palette.text;
  const label = fitted(context, fabric.label(box.node), width - (width < 56 ? 4 : 10));
  if (label !== undefined) context.fillText(label, x + width / 2, y + height / 2 + 0.5);
}

function tierName(tier: number, tiers: number): string {
  if (tiers === 1) return "Nodes";
  return tiers > 3 ? `Tier ${tier + 1}` : (["Leaves", "Spines"][tier] ?? "Cores");
}

/** Like a scroll bar: which slice of a zoomed map is in view. */
export function drawPosition(context: Context, { scene, palette }: Frame): void {
  const { left, span } = scene.camera;
  if (span === 1) return;
  const [y, width] = [scene.size.height - 7, scene.size.width - GUTTER - 8];
  context.fillStyle = palette.border;
  context.fillRect(GUTTER, y, width, 3);
  context.fillStyle = palette.muted;
  context.fillRect(GUTTER + left * width, y, Math.max(4, span * width), 3);
}

export function drawGutter(context: Context, { scene, palette }: Frame): void {
  const { boxes, cells, tiers } = scene.layout;
  context.fillStyle = palette.background;
  context.fillRect(0, 0, GUTTER, scene.size.height);
  context.textAlign = "left";
  const caption = (name: string, count: number, y: number) => {
    context.fillStyle = palette.muted;
    context.font = `600 11px ${palette.font}`;
    context.fillText(name, 14, y - 6);
    context.font = `11px ${palette.font}`;
    context.fillText(formatCount(count), 14, y + 8);
  };
  for (let tier = 0; tier < tiers; tier++) {
    caption(
      tierName(tier, tiers),
      boxes.filter((box) => box.tier === tier).length,
      scene.tierY(tier),
    );
  }
  if (cells.length === 0) return;
  const middle = scene.rowsTop + Math.max(24, (scene.layout.rows * scene.rowHeight) / 2);
  caption("Adapters", new Set(cells.map((cell) => cell.node)).size, middle);
}
