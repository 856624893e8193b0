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
  /** The hubs that it is cabled to, and chips beside it in a director. */
  neighbours: Set<Hub>;
}

/** The server gives tiers to switches only. A router stands above the lowest that it is cabled to. */
function tierOf(fabric: Fabric, node: number): number {
  const { tier, kind } = fabric.node(node);
  if (tier !== null) return tier - 1;
  const tiers = elementAt(fabric.exits, node).flatMap(
    (exit) => fabric.node(fabric.receiver(exit)).tier ?? [],
  );
  return kind === "router" && tiers.length > 0 ? Math.min(...tiers) : 0;
}

/** In order of name. A director's chips follow one another, under the director's name. */
export function findHubs(fabric: Fabric): Hub[] {
  const kindOf = (node: number) => fabric.node(node).kind;
  const forwards = (node: number) => kindOf(node) === "switch" || kindOf(node) === "router";
  const standsAlone = (node: number, exits: Direction[]) =>
    kindOf(node) === "adapter" &&
    (exits.length === 0 || exits.some((exit) => kindOf(fabric.receiver(exit)) === "adapter"));

  const hubs = new Map<number, Hub>();
  fabric.exits.forEach((exits, node) => {
    if (forwards(node) || standsAlone(node, exits)) {
      hubs.set(node, { node, tier: tierOf(fabric, node), hostLinks: [], neighbours: new Set() });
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
  tieChips(fabric, hubs.values());
  return [...hubs.values()].sort(
    (a, b) => compareEnclosures(fabric, a.node, b.node) || compareNodes(fabric, a.node, b.node),
  );
}

interface Named {
  name: string;
  guid: string;
}

const compareNamed = (a: Named, b: Named) =>
  compareNames(a.name, b.name) || compareNames(a.guid, b.guid);

function compareNodes(fabric: Fabric, a: number, b: number): number {
  return compareNamed(fabric.node(a), fabric.node(b));
}

function compareEnclosures(fabric: Fabric, a: number, b: number): number {
  return compareNamed(fabric.chassisOf(a) ?? fabric.node(a), fabric.chassisOf(b) ?? fabric.node(b));
}

/** Ties each chip to the one before it in its director and tier, so that no pod parts them. */
function tieChips(fabric: Fabric, hubs: Iterable<Hub>): void {
  const previous = new Map<string, Hub>();
  for (const hub of hubs) {
    const { chassis } = fabric.node(hub.node);
    if (chassis === null) continue;
    const key = `${chassis} ${hub.tier}`;
    const sibling = previous.get(key);
    previous.set(key, hub);
    if (!sibling) continue;
    hub.neighbours.add(sibling);
    sibling.neighbours.add(hub);
  }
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
