import { clamp } from "../domain/camera";
import { pointOn } from "../domain/curve";
import { elementAt } from "../domain/elementAt";
import { linkOf, type Direction } from "../domain/fabric";
import type { Hit } from "../domain/hitTest";
import { GUTTER } from "../domain/scene";
import { drawHosts, outlineCell, tintCells } from "./drawHosts";
import { drawBundles, drawCables, drawRaisedLink } from "./drawLinks";
import {
  drawBox,
  drawChassis,
  drawGutter,
  drawPods,
  drawPortNumbers,
  drawPosition,
} from "./drawNodes";
import { strokeCurve, type Context, type Frame } from "./frame";

function outlineBoxes(context: Context, frame: Frame, nodes: number[], colour: string): void {
  for (const box of frame.scene.layout.boxes) {
    if (nodes.includes(box.node)) drawBox(context, frame, box, colour);
  }
}

function drawBoxes(context: Context, frame: Frame): void {
  const { scene, palette, spotlight } = frame;
  const boxes = scene.boxesInView();
  const isLit = ({ node }: { node: number }) => spotlight?.nodes.has(node);
  for (const box of boxes) if (!isLit(box)) drawBox(context, frame, box, null);
  for (const box of boxes) if (isLit(box)) drawBox(context, frame, box, palette.accent);
}

/** Fades what has been drawn, so that what follows stands out. */
function veil(context: Context, { scene, palette }: Frame, opacity: number): void {
  context.fillStyle = palette.background;
  context.globalAlpha = opacity;
  context.fillRect(0, 0, scene.size.width, scene.size.height);
  context.globalAlpha = 1;
}

function raiseLink(context: Context, frame: Frame, direction: Direction, colour: string): void {
  const { scene, fabric } = frame;
  const shape = scene.layout.shapes[linkOf(direction)];
  if (shape?.kind === "cell") outlineCell(context, frame, shape, colour);
  if (shape?.kind === "cable") {
    drawRaisedLink(context, frame, linkOf(direction), colour);
    // Its casing may have covered the boxes beside its own.
    drawBoxes(context, frame);
  }
  outlineBoxes(context, frame, [fabric.sender(direction), fabric.receiver(direction)], colour);
}

/** A tag on the link at which a congestion tree begins. */
function markRoot(context: Context, frame: Frame, root: Direction): void {
  const { scene, palette } = frame;
  const curve = scene.curve(root);
  if (!curve) return;
  raiseLink(context, frame, root, palette.error);
  const point = pointOn(curve, 0.5);
  if (!scene.isInView(point.x)) return;
  const [width, height] = [44, 20];
  const x = clamp(point.x + 40, GUTTER + width, scene.size.width - width);
  const y = point.y + (scene.layout.shapes[linkOf(root)]?.kind === "cell" ? 26 : -14);
  context.strokeStyle = context.fillStyle = palette.error;
  context.lineWidth = 1.5;
  strokeCurve(context, { x1: point.x, y1: point.y, x2: x, y2: y, lift: 0 });
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, height / 2);
  context.fill();
  context.fillStyle = palette.background;
  context.font = `650 11px ${palette.font}`;
  context.textAlign = "center";
  context.fillText("Root", x, y + 0.5);
}

/** All that moves when the map is panned. */
export function drawFabric(context: Context, frame: Frame): void {
  const { palette, spotlight, chosen, cabling } = frame;
  veil(context, frame, 1);
  drawPods(context, frame);
  if (spotlight) tintCells(context, frame, spotlight.nodes, palette.accent);
  drawBundles(context, frame, cabling.bundles);
  drawCables(context, frame);
  drawHosts(context, frame);
  drawChassis(context, frame);
  drawBoxes(context, frame);
  drawPortNumbers(context, frame);
  if (chosen !== null) raiseLink(context, frame, chosen, palette.text);
  if (spotlight?.root !== undefined) markRoot(context, frame, spotlight.root);
}

/** What stays in place over it. */
export function drawMargins(context: Context, frame: Frame): void {
  drawGutter(context, frame);
  drawPosition(context, frame);
}

/** What is pointed at, on a layer of its own so that pointing never redraws the map. */
export function drawHover(context: Context, frame: Frame, hit: Hit | null): void {
  const { scene, fabric, palette } = frame;
  context.clearRect(0, 0, scene.size.width, scene.size.height);
  if (hit?.kind === "box") {
    const exits = elementAt(fabric.exits, hit.node);
    const peers = exits.map((exit) => fabric.receiver(exit));
    veil(context, frame, 0.65);
    for (const exit of exits) drawRaisedLink(context, frame, linkOf(exit), null);
    outlineBoxes(context, frame, peers, palette.muted);
    outlineBoxes(context, frame, [hit.node], palette.text);
  } else if (hit?.kind === "bundle") {
    const ends = hit.bundle.directions.flatMap((way) => [fabric.sender(way), fabric.receiver(way)]);
    drawBundles(context, frame, [hit.bundle], true);
    outlineBoxes(context, frame, [...new Set(ends)], palette.text);
  } else if (hit) {
    const shape = scene.layout.shapes[linkOf(hit.direction)];
    if (shape?.kind === "cell") {
      tintCells(context, frame, new Set(fabric.rails(shape.node)), palette.text);
    }
    if (hit.direction !== frame.chosen) raiseLink(context, frame, hit.direction, palette.muted);
  }
  context.clearRect(0, 0, GUTTER, scene.size.height);
}
