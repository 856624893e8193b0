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
