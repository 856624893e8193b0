import type { Bundle, Cabling } from "./bundles";
import { distanceTo, type Point } from "./curve";
import { reverse, type Direction } from "./fabric";
import { GUTTER, type Rect, type Scene } from "./scene";

export type Hit =
  | { kind: "box"; node: number }
  | { kind: "link"; direction: Direction }
  | { kind: "bundle"; bundle: Bundle };

const REACH = 6;
/** How many pixels nearer a link at full heat counts: in a thicket, it is the one being aimed at. */
const PULL_OF_HEAT = 4;

function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

/** What is under a point. A link comes as its hotter direction; `heat` runs from 0 to 1. */
export function hitTest(
  scene: Scene,
  point: Point,
  heat: (direction: Direction) => number,
  cabling: Cabling = { bundles: [], links: [...scene.layout.shapes.keys()] },
): Hit | null {
  if (point.x < GUTTER) return null;
  const { boxes, cells, shapes } = scene.layout;
  const hotterOf = (direction: Direction) =>
    heat(reverse(direction)) > heat(direction) ? reverse(direction) : direction;

  const box = boxes.find((candidate) => contains(scene.boxRect(candidate), point));
  if (box) return { kind: "box", node: box.node };

  if (point.y >= scene.rowsTop) {
    const cell = cells.find((candidate) => contains(scene.cellRect(candidate), point));
    return cell ? { kind: "link", direction: hotterOf(cell.toHost) } : null;
  }

  let best: Hit | null = null;
  let bestScore = Infinity;
  for (const link of cabling.links) {
    const curve = shapes[link]?.kind === "cable" ? scene.curve(2 * link) : null;
    const distance = curve ? distanceTo(curve, point) : Infinity;
    if (distance > REACH) continue;
    const direction = hotterOf(2 * link);
    const score = distance - PULL_OF_HEAT * heat(direction);
    if (score < bestScore) [best, bestScore] = [{ kind: "link", direction }, score];
  }
  for (const bundle of cabling.bundles) {
    const distance = distanceTo(scene.bundleCurve(bundle), point);
    if (distance <= REACH + scene.laneWidth(bundle) && distance < bestScore) {
      [best, bestScore] = [{ kind: "bundle", bundle }, distance];
    }
  }
  return best;
}
