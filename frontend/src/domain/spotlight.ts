import type { PortId } from "../api/types";
import { elementAt } from "./elementAt";
import { reverse, type Direction, type Fabric } from "./fabric";

/** The part of a fabric that stays lit while the rest is dimmed. */
export interface Spotlight {
  /** What it is of. The map moves to a spotlight only when this changes. */
  key: string;
  nodes: ReadonlySet<number>;
  directions: ReadonlySet<Direction>;
  /** Of a congestion tree. */
  root?: Direction;
}

/** Some hosts with all their rails, and those of some ports that are up. */
export function spotlightOn(
  fabric: Fabric,
  key: string,
  hosts: readonly string[],
  ports: readonly PortId[],
): Spotlight {
  return {
    key,
    nodes: new Set(hosts.flatMap((host) => fabric.adaptersOf(host))),
    directions: new Set(ports.flatMap((port) => fabric.directionFrom(port) ?? [])),
  };
}

/** Some nodes, and their links both ways. */
export function spotlightAround(fabric: Fabric, key: string, nodes: readonly number[]): Spotlight {
  const exits = nodes.flatMap((node) => elementAt(fabric.exits, node));
  return { key, nodes: new Set(nodes), directions: new Set([...exits, ...exits.map(reverse)]) };
}

/** The directions that leave some ports, and the nodes at their ends. */
export function spotlightAlong(fabric: Fabric, key: string, ports: readonly PortId[]): Spotlight {
  const { directions } = spotlightOn(fabric, key, [], ports);
  const nodes = [...directions].flatMap((way) => [fabric.sender(way), fabric.receiver(way)]);
  return { key, nodes: new Set(nodes), directions };
}

const FULL = 0.9;

/**
 * A congestion tree. A link that is full waits for nothing, so it is not among the `stalled`; those
 * that lead from them to the root are lit too, or the tree would come in pieces.
 */
export function spotlightOnTree(
  fabric: Fabric,
  key: string,
  root: PortId,
  stalled: readonly PortId[],
  utilization: Float64Array,
): Spotlight {
  const rootWay = fabric.directionFrom(root);
  const onward = new Map<number, Direction | null>();
  if (rootWay !== undefined) onward.set(fabric.sender(rootWay), null);
  for (const node of onward.keys()) {
    for (const entry of elementAt(fabric.exits, node).map(reverse)) {
      const sender = fabric.sender(entry);
      if ((utilization[entry] ?? 0) >= FULL && !onward.has(sender)) onward.set(sender, entry);
    }
  }
  const ports = [root, ...stalled];
  for (const way of spotlightOn(fabric, key, [], stalled).directions) {
    for (
      let next = onward.get(fabric.receiver(way));
      next != null;
      next = onward.get(fabric.receiver(next))
    ) {
      ports.push(fabric.port(next));
    }
  }
  return { ...spotlightAlong(fabric, key, ports), root: rootWay };
}
