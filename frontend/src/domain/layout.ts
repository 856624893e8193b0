import { elementAt } from "./elementAt";
import { linkOf, reverse, type Direction, type Fabric } from "./fabric";
import { findHubs, groupsUpTo, type Hub } from "./hubs";
import { withoutBoilerplate } from "./names";

// Horizontal positions are in columns, where one column holds one stack of hosts. Vertical ones
// are tiers and rows. Scene turns both into pixels.

export interface Box {
  node: number;
  tier: number;
  centre: number;
  /** The width that it may fill. */
  room: number;
  /** Shared by the switches of a pod, or by those that stand over the same pods. */
  group: number;
  /** The cables along its fuller edge. */
  plugs: number;
}

/** One adapter port, hung under its switch. A host has one for each of its rails. */
export interface Cell {
  kind: "cell";
  node: number;
  left: number;
  row: number;
  toHost: Direction;
}

export interface Stack {
  box: Box;
  left: number;
  rows: number;
}

/** Where a cable meets a box: `offset` runs from -0.5 at its left end to 0.5 at its right. */
export interface Plug {
  box: Box;
  offset: number;
  /** From one offset on that edge to the next. */
  pitch: number;
}

export interface Cable {
  kind: "cable";
  a: Plug;
  b: Plug;
}

/** The chips of one director that stand side by side. */
export interface Enclosure {
  name: string;
  first: Box;
  last: Box;
}

export interface Layout {
  columns: number;
  tiers: number;
  rows: number;
  boxes: Box[];
  stacks: Stack[];
  /** From left to right. */
  cells: Cell[];
  adapters: number;
  /** None unless there are several, under a third tier. */
  pods: { left: number; right: number }[];
  podGap: number;
  enclosures: Enclosure[];
  /** By link. Null for a link inside a switch, to its aggregation node. */
  shapes: (Cell | Cable | null)[];
}

const MOST_ROWS = 16;
const NARROWEST_POD_GAP = 0.6;
/** Of the map's width, so that pods still stand apart where a column is less than a pixel. */
const POD_GAP_SHARE = 0.005;

function hangHosts(layout: Layout, fabric: Fabric, hub: Hub, box: Box): void {
  const { rows } = layout;
  for (let first = 0; first < hub.hostLinks.length; first += rows) {
    const left = layout.columns++;
    const links = hub.hostLinks.slice(first, first + rows);
    layout.stacks.push({ box, left, rows: links.length });

    links.forEach((toHost, row) => {
      const cell: Cell = { kind: "cell", node: fabric.receiver(toHost), left, row, toHost };
      layout.cells.push(cell);
      layout.shapes[linkOf(toHost)] = cell;
    });
  }
}

function boxFor({ node, tier }: Hub, group: number): Box {
  return { node, tier, centre: 0, room: 0, group, plugs: 0 };
}

function placeLeaf(layout: Layout, fabric: Fabric, hub: Hub): void {
  const box = boxFor(hub, layout.pods.length);
  const left = layout.columns;
  hangHosts(layout, fabric, hub, box);
  layout.columns = Math.max(layout.columns, left + 1);
  box.room = layout.columns - left;
  box.centre = left + box.room / 2;
  layout.boxes.push(box);
}

/** Lays a group's parts side by side, and spreads its own top tier above them. */
function placeGroup(layout: Layout, fabric: Fabric, group: Hub[], tier: number): void {
  if (tier === 0) {
    for (const leaf of group) placeLeaf(layout, fabric, leaf);
    return;
  }
  const left = layout.columns;
  const top = group
    .filter((hub) => hub.tier === tier)
    .map((hub) => ({ hub, box: boxFor(hub, layout.pods.length) }));
  // The top tier's own hosts hang on whichever side of the parts is nearer.
  const half = Math.floor(top.length / 2);
  for (const { hub, box } of top.slice(0, half)) hangHosts(layout, fabric, hub, box);
  placeGroups(layout, fabric, group, tier - 1);
  for (const { hub, box } of top.slice(half)) hangHosts(layout, fabric, hub, box);

  layout.columns = Math.max(layout.columns, left + 1);
  top.forEach(({ box }, index) => {
    box.room = (layout.columns - left) / top.length;
    box.centre = left + (index + 0.5) * box.room;
    layout.boxes.push(box);
  });
  if (tier === 1) layout.pods.push({ left, right: layout.columns });
}

function placeGroups(layout: Layout, fabric: Fabric, hubs: Hub[], tier: number): void {
  groupsUpTo(hubs, tier).forEach((group, index) => {
    if (index > 0 && tier > 0) layout.columns += layout.podGap;
    placeGroup(layout, fabric, group, tier);
  });
}

/** Spreads each box's cables along its edges in the order of their far ends, so that few cross. */
function plugCables(layout: Layout, fabric: Fabric): void {
  const boxOf = new Map(layout.boxes.map((box) => [box.node, box]));
  const plugs = new Array<Plug | undefined>(2 * fabric.links.length).fill(undefined);
  for (const box of layout.boxes) {
    const cables: { exit: Direction; far: Box; order: number }[] = [];
    for (const exit of elementAt(fabric.exits, box.node)) {
      const far = boxOf.get(fabric.receiver(exit));
      if (!far) continue;
      // Both ends of parallel cables must agree on their order.
      const lead = far.centre < box.centre || (far.centre === box.centre && far.tier < box.tier);
      cables.push({ exit, far, order: fabric.port(lead ? reverse(exit) : exit).port });
    }
    cables.sort(
      (a, b) => a.far.centre - b.far.centre || a.far.tier - b.far.tier || a.order - b.order,
    );
    for (const downward of [true, false]) {
      const edge = cables.filter(({ far }) => far.tier < box.tier === downward);
      const pitch = 1 / edge.length;
      edge.forEach(({ exit }, index) => {
        plugs[exit] = { box, pitch, offset: (index + 0.5) * pitch - 0.5 };
      });
      box.plugs = Math.max(box.plugs, edge.length);
    }
  }
  for (let link = 0; link < fabric.links.length; link++) {
    const a = plugs[2 * link];
    const b = plugs[2 * link + 1];
    if (a && b) layout.shapes[link] = { kind: "cable", a, b };
  }
}

function findEnclosures(boxes: readonly Box[], fabric: Fabric): Enclosure[] {
  const enclosures: Enclosure[] = [];
  let open: Enclosure | undefined;
  for (const box of [...boxes].sort((a, b) => a.tier - b.tier || a.centre - b.centre)) {
    const chassis = fabric.chassisOf(box.node);
    if (open?.last.tier === box.tier && fabric.chassisOf(open.last.node) === chassis) {
      open.last = box;
    } else {
      open = chassis && { name: withoutBoilerplate(chassis.name), first: box, last: box };
      if (open) enclosures.push(open);
    }
  }
  return enclosures;
}

/** The same cabling and names give the same layout, in whatever order they are listed. */
export function layOut(fabric: Fabric): Layout {
  const hubs = findHubs(fabric);
  const tiers = hubs.reduce((most, hub) => Math.max(most, hub.tier + 1), 1);
  const mostHosts = hubs.reduce((most, hub) => Math.max(most, hub.hostLinks.length), 0);
  // The fullest switch gets stacks of equal height.
  const rows = mostHosts && Math.ceil(mostHosts / Math.ceil(mostHosts / MOST_ROWS));
  const shapes = fabric.links.map(() => null);
  const stacks = hubs.reduce((sum, hub) => sum + Math.ceil(hub.hostLinks.length / (rows || 1)), 0);
  const podGap = Math.max(NARROWEST_POD_GAP, stacks * POD_GAP_SHARE);
  const layout: Layout = {
    ...{ columns: 0, tiers, rows, shapes, podGap, adapters: 0 },
    ...{ boxes: [], stacks: [], cells: [], pods: [], enclosures: [] },
  };
  placeGroups(layout, fabric, hubs, tiers - 1);
  plugCables(layout, fabric);
  return {
    ...layout,
    adapters: new Set(layout.cells.map(({ node }) => node)).size,
    pods: tiers > 2 && layout.pods.length > 1 ? layout.pods : [],
    enclosures: findEnclosures(layout.boxes, fabric),
  };
}
