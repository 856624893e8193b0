import type { PortId } from "../api/types";
import { reverse, type Direction, type Fabric } from "./fabric";
import { formatLinkSpeed, formatTerm } from "./format";

export interface Change {
  what: string;
  how: "added" | "removed" | "moved" | "changed";
  guid: string;
  /** Null for a node. */
  port: PortId | null;
  name: string;
  before: string | null;
  after: string | null;
}

function farEnd(fabric: Fabric, direction: Direction): string {
  return `${fabric.senderName(reverse(direction))} port ${fabric.port(reverse(direction)).port}`;
}

function nodesOnlyIn(fabric: Fabric, other: Fabric, how: Change["how"]): Change[] {
  return fabric.nodes.flatMap(({ guid, kind }, node) =>
    other.find(guid) === undefined ? { what: formatTerm(kind), how, guid, port: null, name: fabric.label(node), before: null, after: null } : [],
  );
}

/** What differs between two topologies, nodes first. A cable that kept one end has moved. */
export function findChanges(before: Fabric, after: Fabric): Change[] {
  const changes = [...nodesOnlyIn(before, after, "removed"), ...nodesOnlyIn(after, before, "added")];
  const accountedFor = new Set<number>();
  const at = (fabric: Fabric, way: Direction) => ({ what: "Link", guid: fabric.port(way).guid, port: fabric.port(way), name: fabric.senderName(way) });

  for (let forth = 0; forth < 2 * before.links.length; forth += 2) {
    // A switch's end is the better name for a cable, since it outlasts the adapter.
    const ends = [forth, reverse(forth)].sort((a, b) => Number(before.node(before.sender(b)).kind === "switch") - Number(before.node(before.sender(a)).kind === "switch"));
    const was = ends.find((way) => after.directionFrom(before.port(way)) !== undefined) ?? ends[0] ?? forth;
    const now = after.directionFrom(before.port(was));
    if (now === undefined) {
      changes.push({ ...at(before, was), how: "removed", before: farEnd(before, was), after: null });
      continue;
    }
    accountedFor.add(now >> 1);
    const [old, present] = [before.link(was), after.link(now)];
    if (after.directionFrom(before.port(reverse(was))) !== reverse(now)) {
      changes.push({ ...at(after, now), how: "moved", before: farEnd(before, was), after: farEnd(after, now) });
    } else if (old.lanes !== present.lanes || old.speed !== present.speed) {
      changes.push({ ...at(after, now), what: "Rate", how: "changed", before: formatLinkSpeed(old), after: formatLinkSpeed(present) });
    }
  }
  for (const link of after.links.keys()) {
    if (!accountedFor.has(link)) changes.push({ ...at(after, 2 * link), how: "added", before: null, after: farEnd(after, 2 * link) });
  }
  return changes;
}
