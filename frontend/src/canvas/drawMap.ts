import { elementAt } from "../domain/elementAt";
import { linkOf, type Direction } from "../domain/fabric";
import type { Hit } from "../domain/hitTest";
import { GUTTER } from "../domain/scene";
import { drawCables, drawRaisedLink, drawStubs } from "./drawLinks";
import {
  drawBox,
  drawGutter,
  drawHosts,
  drawPosition,
  drawTrunks,
  outlineCell,
  tintCells,
} from "./drawNodes";
import type { Context, Frame } from "./frame";

function outlineBoxes(context: Context, frame: Frame, nodes: number[], colour: string): void {
  for (const box of frame.scene.layout.boxes) {
    if (nodes.includes(box.node)) drawBox(context, frame, box, colour);
  }
}

function drawBoxes(context: Context, frame: Frame): void {
  const { scene, fabric, palette, spotlight, chosen } = frame;
  const ends = chosen === null ? [] : [fabric.sender(chosen), fabric.receiver(chosen)];
  for (const box of scene.layout.boxes) {
    const litOutline = spotlight?.adapters.has(box.node) ? palette.accent : null;
    drawBox(context, frame, box, ends.includes(box.node) ? palette.text : litOutline);
  }
}

/** Fades what has been drawn, so that what follows stands out. */
function veil(context: Context, { scene, palette }: Frame, opacity: number): void {
  context.fillStyle = palette.background;
  context.globalAlpha = opacity;
  context.fillRect(0, 0, scene.size.width, scene.size.height);
  context.globalAlpha = 1;
}

function raiseLink(context: Context, frame: Frame, direction: Direction, colour: string): void {
  const { scene } = frame;
  const shape = scene.layout.shapes[linkOf(direction)];
  if (shape?.kind === "cell") outlineCell(context, frame, shape, colour);
  if (shape?.kind === "cable") {
    drawRaisedLink(context, frame, linkOf(direction), colour);
    // Its casing may have covered the boxes beside its own.
    drawBoxes(context, frame);
  }
  outlineBoxes(
    context,
    frame,
    [frame.fabric.sender(direction), frame.fabric.receiver(direction)],
    colour,
  );
}

export function drawMap(context: Context, frame: Frame): void {
  const { scene, palette, spotlight, chosen } = frame;
  veil(context, frame, 1);
  if (spotlight) {
    tintCells(
      context,
      frame,
      scene.layout.cells.filter((cell) => spotlight.adapters.has(cell.node)),
      palette.accent,
    );
  }
  drawCables(context, frame);
  drawTrunks(context, frame);
  drawStubs(context, frame);

  drawHosts(context, frame);
  drawBoxes(context, frame);
  if (chosen !== null) raiseLink(context, frame, chosen, palette.text);
  drawGutter(context, frame);
  drawPosition(context, frame);
}

/** What is pointed at, on a layer of its own so that pointing never redraws the map. */
export function drawHover(context: Context, frame: Frame, hit: Hit | null): void {
  const { scene, fabric, palette } = frame;
  context.clearRect(0, 0, scene.size.width, scene.size.height);
  if (hit?.kind === "box") {
    const exits = elementAt(fabric.exits, hit.node);
    veil(context, frame, 0.65);
    for (const exit of exits) drawRaisedLink(context, frame, linkOf(exit), null);
    outlineBoxes(
      context,
      frame,
      exits.map((exit) => fabric.receiver(exit)),
      palette.boxEdge,
    );
    outlineBoxes(context, frame, [hit.node], palette.text);
  } else if (hit) {
    const shape = scene.layout.shapes[linkOf(hit.direction)];
    if (shape?.kind === "cell") {
      const rails = fabric.rails(shape.node);
      tintCells(
        context,
        frame,
        scene.layout.cells.filter((cell) => rails.includes(cell.node)),
        palette.text,
      );
    }
    if (hit.direction !== frame.chosen) raiseLink(context, frame, hit.direction, palette.muted);
  }
  context.clearRect(0, 0, GUTTER, scene.size.height);
}
