import { compareNames } from "../../domain/names";
import type { Picture, Sum } from "./traffic";

export interface Point {
  x: number;
  y: number;
}

export interface GraphNode extends Point {
  name: string;
  isGpu: boolean;
}

/** One host's GPUs, on a square from -100 to 100. */
export interface Graph {
  nodes: GraphNode[];
  links: { a: GraphNode; b: GraphNode; path: string }[];
  flows: { a: GraphNode; b: GraphNode; sum: Sum }[];
}

const RADIUS = 80;
const SWITCH = "nvswitch";

/** The paths that are a cable or one PCIe switch. The rest cross a CPU, and join everything. */
const isDirect = (path: string) => path.startsWith("NV") || path === "PIX" || path === "PXB";

/** What has no host, as in a file that names none, belongs to whichever is shown. */
export function graphOf(picture: Picture, sums: readonly Sum[], host: string | null): Graph {
  const isHere = (row: { host: string | null }) => row.host === null || row.host === host;
  const localNames = new Map(
    picture.ends
      .filter((end) => end.host === host && (end.kind !== "rank" || host !== null))
      .map(({ name }) => [name, name.slice(name.lastIndexOf("/") + 1)]),
  );
  const links = picture.links.filter((link) => isHere(link) && isDirect(link.path));
  const names = new Set([
    ...localNames.values(),
    ...picture.devices.filter(isHere).map(({ gpu }) => `gpu${gpu}`),
    ...links.flatMap(({ a, b }) => [a, b]),
  ]);

  const nodes = new Map<string, GraphNode>();
  if (names.delete(SWITCH)) nodes.set(SWITCH, { name: SWITCH, isGpu: false, x: 0, y: 0 });
  [...names].sort(compareNames).forEach((name, index) => {
    const angle = (2 * Math.PI * index) / names.size;
    const [x, y] = [RADIUS * Math.sin(angle), -RADIUS * Math.cos(angle)];
    nodes.set(name, { name, isGpu: /^(gpu|rank)\d/.test(name), x, y });
  });
  function joining<T>(from: string | undefined, to: string | undefined, more: T) {
    const [a, b] = [nodes.get(from ?? ""), nodes.get(to ?? "")];
    return a && b && a !== b ? [{ a, b, ...more }] : [];
  }
  return {
    nodes: [...nodes.values()],
    links: links.flatMap(({ a, b, path }) => joining(a, b, { path })),
    flows: sums.flatMap((sum) =>
      joining(localNames.get(sum.from), localNames.get(sum.to), { sum }),
    ),
  };
}

/** The host to draw where none was picked. Null is one that its file did not name. */
export function firstHostOf({ ends, devices }: Picture): string | null {
  return (ends.find((end) => end.kind !== "rank" || end.host !== null) ?? devices[0])?.host ?? null;
}

/** An arrow that bends to its left, so that the two directions of a pair lie apart. */
export function arrowBetween(a: Point, b: Point, margin: number): string {
  const bend = { x: (a.x + b.x) / 2 + (b.y - a.y) / 7, y: (a.y + b.y) / 2 - (b.x - a.x) / 7 };
  function clearOf({ x, y }: Point) {
    const share = margin / Math.hypot(bend.x - x, bend.y - y);
    return `${x + share * (bend.x - x)} ${y + share * (bend.y - y)}`;
  }
  return `M ${clearOf(a)} Q ${bend.x} ${bend.y} ${clearOf(b)}`;
}
