import { elementAt } from "./elementAt";
import type { Direction, Fabric } from "./fabric";
import { compareNames } from "./names";

/** A node that is drawn as a box in a tier: a switch, a router, or an adapter with no switch. */
export interface Hub {
  node: number;
  /** 0 for a leaf. */
  tier: number;
  /** The directions that lead to its adapters. */
  hostLinks: Direction[];
  neighbours: Set<Hub>;
}

const UNPLACED = -1;
const CORE_TIER = 2;

function findHubs(fabric: Fabric): Hub[] {
  const kindOf = (node: number) => fabric.node(node).kind;
  const forwards = (node: number) => kindOf(node) === "switch" || kindOf(node) === "router";
  const standsAlone = (node: number, exits: Direction[]) =>
    kindOf(node) === "adapter" &&
    (exits.length === 0 || exits.some((exit) => kindOf(fabric.receiver(exit)) === "adapter"));

  const hubs = new Map<number, Hub>();
  fabric.exits.forEach((exits, node) => {
    if (forwards(node) || standsAlone(node, exits)) {
      hubs.set(node, { node, tier: UNPLACED, hostLinks: [], neighbours: new Set() });
    }
  });
  for (const hub of hubs.values()) {
    for (const exit of elementAt(fabric.exits, hub.node)) {
      const peer = fabric.receiver(exit);
      const neighbour = hubs.get(peer);
      if (!neighbour && kindOf(peer) === "adapter") hub.hostLinks.push(exit);
      if (neighbour && neighbour !== hub) hub.neighbours.add(neighbour);
    }
    hub.hostLinks.sort(
      (a, b) =>
        compareNodes(fabric, fabric.receiver(a), fabric.receiver(b)) ||
        fabric.port(a).port - fabric.port(b).port,
    );
  }
  return [...hubs.values()].sort((a, b) => compareNodes(fabric, a.node, b.node));
}

function compareNodes(fabric: Fabric, a: number, b: number): number {
  const [first, second] = [fabric.node(a), fabric.node(b)];
  return compareNames(first.name, second.name) || compareNames(first.guid, second.guid);
}

/** A spine often carries a few storage or management hosts; that does not make it a leaf. */
function isLeaf(fabric: Fabric, hub: Hub): boolean {
  if (fabric.node(hub.node).kind === "adapter") return true;
  const hosts = hub.hostLinks.length;
  const fuller = [...hub.neighbours].filter((other) => other.hostLinks.length > 2 * hosts);
  return hosts > 0 && fuller.length < 2;
}

function climbFrom(leaves: Hub[]): void {
  for (const leaf of leaves) leaf.tier = 0;
  const queue = [...leaves];
  for (const hub of queue) {
    for (const neighbour of hub.neighbours) {
      if (neighbour.tier !== UNPLACED) continue;
      neighbour.tier = hub.tier + 1;
      queue.push(neighbour);
    }
  }
}

/** A leaf whose hosts are all off is two hops from any host, as a core is, but is cabled as a leaf. */
function isEmptyLeaf(hub: Hub): boolean {
  const spines = [...hub.neighbours];
  if (hub.tier !== CORE_TIER || !spines[0]) return false;
  return [...spines[0].neighbours].some(
    (leaf) =>
      leaf.tier === 0 && spines.every((spine) => spine.tier === 1 && leaf.neighbours.has(spine)),
  );
}

/** A pod whose hosts are all off is reached through the cores, and would tower above them. */
function foldEmptyPods(hubs: Hub[]): void {
  const above = hubs.filter((hub) => hub.tier > CORE_TIER);
  if (above.length === 0) return;
  const joinsPods = groupsUpTo(hubs, CORE_TIER).length > groupsUpTo(hubs, Infinity).length;
  if (!joinsPods) for (const hub of above) hub.tier = Math.max(0, 2 * CORE_TIER - hub.tier);
}

/** The hubs in order of name, each in the tier given by its distance from the nearest leaf. */
export function inferTiers(fabric: Fabric): Hub[] {
  const hubs = findHubs(fabric);
  climbFrom(hubs.filter((hub) => isLeaf(fabric, hub)));
  for (const hub of hubs.filter(isEmptyLeaf)) hub.tier = 0;
  for (const hub of hubs) if (hub.tier === UNPLACED) climbFrom([hub]);
  foldEmptyPods(hubs);
  return hubs;
}

/** The groups that stay connected when every hub above a tier is taken away: at tier 1, the pods. */
export function groupsUpTo(hubs: readonly Hub[], tier: number): Hub[][] {
  const waiting = new Set(hubs.filter((hub) => hub.tier <= tier));
  const position = new Map(hubs.map((hub, index) => [hub, index]));
  const groups: Hub[][] = [];
  // Starting from the leaves orders the groups by their leaves' names.
  for (const first of [...hubs.filter((hub) => hub.tier === 0), ...hubs]) {
    if (!waiting.delete(first)) continue;
    const group = [first];
    for (const hub of group) {
      for (const neighbour of hub.neighbours) if (waiting.delete(neighbour)) group.push(neighbour);
    }
    groups.push(group.sort((a, b) => (position.get(a) ?? 0) - (position.get(b) ?? 0)));
  }
  return groups;
}
