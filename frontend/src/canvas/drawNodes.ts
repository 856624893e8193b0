import { formatCount } from "../domain/format";
import type { Box } from "../domain/layout";
import { GUTTER, POD_CAPTION } from "../domain/scene";
import { tierName } from "../domain/tiers";
import type { Context, Frame } from "./frame";
import { fitted } from "./text";

const NARROWEST_NUMBER = 17;
const NARROWEST_PORT = 14;
const NARROWEST_NAMED_POD = 38;

/** A panel behind each pod, from its spines down to its hosts. */
export function drawPods(context: Context, { scene, palette }: Frame): void {
  const top = scene.tierY(1) - 16;
  const bottom = scene.rowsTop + scene.layout.rows * scene.rowHeight + POD_CAPTION;
  const margin = Math.min(8, scene.columnWidth * scene.layout.podGap * 0.3);
  context.font = `500 10px ${palette.font}`;
  context.textAlign = "center";
  const { pods } = scene.layout;
  const isNamed = pods.every(
    ({ left, right }) => (right - left) * scene.columnWidth >= NARROWEST_NAMED_POD,
  );
  pods.forEach(({ left, right }, index) => {
    const [from, to] = [scene.columnX(left) - margin, scene.columnX(right) + margin];
    if (!scene.isInView(from, to)) return;
    const [shownFrom, shownTo] = [Math.max(from, 0), Math.min(to, scene.size.width + 8)];
    context.fillStyle = palette.pod;
    context.beginPath();
    context.roundRect(shownFrom, top, shownTo - shownFrom, bottom - top, 5);
    context.fill();
    const label = fitted(context, isNamed ? `Pod ${index + 1}` : String(index + 1), to - from);
    context.fillStyle = palette.muted;
    if (label) context.fillText(label, (Math.max(from, GUTTER) + shownTo) / 2, bottom - 8);
  });
}

/** A frame around the chips of each director, in each tier that it reaches into. */
export function drawChassis(context: Context, { scene, palette }: Frame): void {
  context.font = `600 10px ${palette.font}`;
  context.textAlign = "left";
  context.lineWidth = 1;
  for (const { name, first, last } of scene.layout.enclosures) {
    const [start, end] = [scene.boxRect(first), scene.boxRect(last)];
    const [from, to] = [start.x - 2, end.x + end.width + 2];
    if (!scene.isInView(from, to)) continue;
    const label = fitted(
      context,
      name,
      Math.min(to, scene.size.width) - Math.max(from, GUTTER) - 8,
    );
    const head = label === undefined ? 4 : 17;
    context.fillStyle = palette.chassis;
    context.strokeStyle = palette.boxEdge;
    context.beginPath();
    context.roundRect(from, start.y - head + 0.5, to - from, start.height + head + 3, 4);
    context.fill();
    context.stroke();
    context.fillStyle = palette.text;
    if (label) context.fillText(label, Math.max(from, GUTTER) + 5, start.y - 7.5);
  }
}

/** At each cable's plug, once the zoom leaves room. */
export function drawPortNumbers(context: Context, { scene, fabric, palette, cabling }: Frame) {
  context.font = `9px ${palette.font}`;
  context.textAlign = "center";
  for (const link of cabling.links) {
    const shape = scene.layout.shapes[link];
    if (shape?.kind !== "cable") continue;
    [shape.a, shape.b].forEach((plug, end) => {
      if (scene.boxRect(plug.box).width * 0.8 * plug.pitch < NARROWEST_PORT) return;
      const { x, y } = scene.plugPoint(plug, end === 0 ? shape.b : shape.a);
      if (!scene.isInView(x)) return;
      const middle = y + (y > scene.tierY(plug.box.tier) ? 6 : -6);
      context.fillStyle = palette.box;
      context.fillRect(x - 6.5, middle - 5.5, 13, 11);
      context.fillStyle = palette.muted;
      context.fillText(String(fabric.port(2 * link + end).port), x, middle + 0.5);
    });
  }
}

export function drawBox(context: Context, frame: Frame, box: Box, outline: string | null): void {
  const { scene, fabric, palette } = frame;
  const { x, y, width, height } = scene.boxRect(box);
  if (!scene.isInView(x, x + width)) return;
  if (width < 6) {
    context.fillStyle = outline ?? palette.boxEdge;
    // One that is picked out must show among hundreds.
    const spread = outline ? Math.max(0, (3 - width) / 2) : 0;
    context.fillRect(x - spread, y, width + 2 * spread, height);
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

export function drawGutter(context: Context, { scene, fabric, palette }: Frame): void {
  const { boxes, adapters, tiers } = scene.layout;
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
      tiers === 1 && boxes.some(({ node }) => fabric.node(node).kind !== "switch")
        ? "Nodes"
        : tierName(tier + 1, tiers),
      boxes.filter((box) => box.tier === tier).length,
      scene.tierY(tier),
    );
  }
  if (adapters === 0) return;
  const middle = scene.rowsTop + Math.max(24, (scene.layout.rows * scene.rowHeight) / 2);
  caption("Adapters", adapters, middle);
}
