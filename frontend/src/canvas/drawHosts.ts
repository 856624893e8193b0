import { UNKNOWN_BAND } from "../domain/bands";
import { clamp } from "../domain/camera";
import { reverse } from "../domain/fabric";
import type { Cell } from "../domain/layout";
import { INKS, QUIET } from "../domain/paint";
import { GUTTER } from "../domain/scene";
import { colourOf, strokeCurve, type Context, type Frame } from "./frame";
import { fitted } from "./text";

const NARROWEST_LABEL = 26;
const LOWEST_LABELLED_ROW = 10;
/** Narrower columns are drawn as a strip of pixels. */
const NARROWEST_DOTTED_COLUMN = 12;
const NARROWEST_NUMBERED_COLUMN = 190;
/** In the strip: two lines for each lane of a row, and one between rows. */
const LINES_PER_ROW = 5;

function drawTrunks(context: Context, { scene, palette }: Frame): void {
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
    const x1 = clamp(x, rect.x, rect.x + rect.width);
    strokeCurve(context, { x1, y1: scene.tierY(box.tier), x2: x, y2: y1, lift: 0 });
  }
}

/** The upper lane leaves the host, and the lower one reaches it. */
function drawStubs(context: Context, frame: Frame, cells: Cell[]): void {
  const { scene, paint, imported } = frame;
  const height = clamp(scene.rowHeight * 0.2, 1, 3.5);
  for (const cell of cells) {
    const { x1, x2, y1: y } = scene.stub(cell);
    const inks = [paint.ink(reverse(cell.toHost)), paint.ink(cell.toHost)];
    if (inks.every((ink) => ink < 0)) {
      const isUnknown = inks.includes(UNKNOWN_BAND);
      context.globalAlpha = isUnknown ? 0.8 : paint.isFiltered ? 0.25 : 0.5;
      context.fillStyle = colourOf(frame, Math.max(...inks));
      if (isUnknown && !imported)
        for (let x = x1; x < x2; x += 4) context.fillRect(x, y - 0.5, 2, 1);
      else context.fillRect(x1, y - 0.5, x2 - x1, 1);
      continue;
    }
    context.globalAlpha = 1;
    inks.forEach((ink, lane) => {
      if (ink < 0) return;
      context.fillStyle = colourOf(frame, ink);
      context.fillRect(x1, lane === 0 ? y - 0.4 - height : y + 0.4, x2 - x1, height);
    });
  }
}

function drawDots(context: Context, frame: Frame, cells: Cell[]): void {
  const { scene, fabric, palette, spotlight } = frame;
  const radius = clamp(Math.min(scene.columnWidth * 0.11, scene.rowHeight * 0.27), 1, 4);
  context.font = `${scene.rowHeight < 14 ? 10 : 11}px ${palette.font}`;
  context.textAlign = "left";
  for (const cell of cells) {
    const { x, width } = scene.cellRect(cell);
    const { x2, y2 } = scene.stub(cell);
    const isLit = spotlight?.nodes.has(cell.node) ?? false;
    context.globalAlpha = spotlight && !isLit ? 0.4 : 1;
    context.fillStyle = isLit ? palette.accent : palette.boxEdge;
    if (radius < 2.5) {
      context.fillRect(x2 + 1, y2 - radius, 2 * radius, 2 * radius);
    } else {
      context.beginPath();
      context.arc(x2 + radius + 1, y2, radius, 0, 2 * Math.PI);
      context.fill();
    }

    const labelX = x2 + 2 * radius + 6;
    const room = x + width - labelX;
    if (scene.rowHeight < LOWEST_LABELLED_ROW || room < NARROWEST_LABEL) continue;
    const name = fabric.label(cell.node);
    const label = fitted(context, room > 120 ? name : (fabric.node(cell.node).host ?? name), room);
    context.fillStyle = isLit ? palette.text : palette.muted;
    if (label !== undefined) context.fillText(label, labelX, y2 + 0.5);
  }
}

/** The switch's port, left of the trunk. */
function drawPortNumbers(context: Context, { scene, fabric, palette }: Frame, cells: Cell[]): void {
  context.globalAlpha = 1;
  context.font = `9px ${palette.font}`;
  context.textAlign = "right";
  context.fillStyle = palette.muted;
  for (const cell of cells) {
    const { x1, y1 } = scene.stub(cell);
    context.fillText(String(fabric.port(cell.toHost).port), x1 - 3, y1 + 0.5);
  }
}

/** `#rrggbb` as ImageData has it, on a little-endian machine. */
function pixelOf(colour: string, opacity: number): number {
  const rgb = parseInt(colour.slice(1), 16);
  return ((255 * opacity) << 24) | ((rgb & 255) << 16) | (rgb & 0xff00) | (rgb >> 16);
}

const strip = new OffscreenCanvas(1, 1);

/** Thousands of hosts. Where several share a pixel, the highest band wins. */
function drawStrip(context: Context, frame: Frame, cells: Cell[]): void {
  const { scene, paint } = frame;
  const [width, rows] = [Math.ceil(scene.size.width), scene.layout.rows];
  if (width === 0 || rows === 0) return;
  // Each holds an ink less QUIET, plus one, so that zero is the background.
  const lanes = new Uint8Array(width * rows * 2);
  const fill = scene.columnWidth < 3 ? scene.columnWidth : scene.columnWidth - 1;
  for (const { left, row, toHost } of cells) {
    const from = Math.max(GUTTER, Math.floor(scene.columnX(left)));
    const to = Math.min(width, Math.max(from + 1, Math.floor(scene.columnX(left) + fill)));
    for (let lane = 0; lane < 2; lane++) {
      const level = paint.ink(lane === 0 ? reverse(toHost) : toHost) - QUIET + 1;
      const start = (2 * row + lane) * width;
      for (let i = start + from; i < start + to; i++) if (level > (lanes[i] ?? 0)) lanes[i] = level;
    }
  }

  const inks = frame.metric === "job" ? INKS : frame.palette.bands[frame.metric].length;
  const pixels = Array.from({ length: inks - QUIET + 1 }, (_, level) => {
    const ink = level + QUIET - 1;
    return level === 0 ? 0 : pixelOf(colourOf(frame, ink), ink === QUIET ? 0.2 : ink < 0 ? 0.4 : 1);
  });
  const image = new ImageData(width, rows * LINES_PER_ROW);
  const words = new Int32Array(image.data.buffer);
  for (let lane = 0; lane < 2 * rows; lane++) {
    const line = ((lane >> 1) * LINES_PER_ROW + 2 * (lane & 1)) * width;
    for (let x = GUTTER; x < width; x++)
      words[line + x] = pixels[lanes[lane * width + x] ?? 0] ?? 0;
    words.copyWithin(line + width, line, line + width);
  }
  Object.assign(strip, { width, height: image.height });
  strip.getContext("2d")?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(strip, 0, scene.rowsTop, width, rows * scene.rowHeight);
}

/** Tints the rows of some nodes, which shows at any zoom. */
export function tintCells(
  context: Context,
  frame: Frame,
  nodes: ReadonlySet<number>,
  colour: string,
) {
  const { scene } = frame;
  const isStrip = scene.columnWidth < NARROWEST_DOTTED_COLUMN;
  // A few hosts among thousands need more than their pixel.
  const spread = isStrip && nodes.size < 64 ? Math.max(0, (6 - scene.columnWidth) / 2) : 0;
  const inset = Math.min(3, scene.columnWidth * 0.06) - spread;
  context.fillStyle = colour;
  context.globalAlpha = isStrip ? 0.55 : 0.16;
  for (const cell of scene.cellsInView()) {
    if (!nodes.has(cell.node)) continue;
    const { x, y, width, height } = scene.cellRect(cell);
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

/** The adapters under their switches, with their links. */
export function drawHosts(context: Context, frame: Frame): void {
  const { scene } = frame;
  const cells = scene.cellsInView();
  if (scene.columnWidth < NARROWEST_DOTTED_COLUMN) {
    drawStrip(context, frame, cells);
    return;
  }
  drawTrunks(context, frame);
  drawStubs(context, frame, cells);
  drawDots(context, frame, cells);
  if (scene.columnWidth >= NARROWEST_NUMBERED_COLUMN && scene.rowHeight >= LOWEST_LABELLED_ROW) {
    drawPortNumbers(context, frame, cells);
  }
  context.globalAlpha = 1;
}
