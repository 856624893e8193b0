import type { FabricNode, Link, Topology } from "../../src/api/types";
import { Fabric, type Direction } from "../../src/domain/fabric";

export type Cable = [from: string, to: string];

const KINDS: Record<string, FabricNode["kind"]> = { sharp: "aggregation", router: "router" };

function tierOf(name: string): number {
  return name.includes("core") ? 3 : name.includes("spine") ? 2 : 1;
}

/** Names that hold a space, like `n1 mlx5_0`, are adapters. A switch's name gives its tier. */
export function topologyOf(cables: Cable[], uncabled: string[] = []): Topology {
  const nodes = new Map<string, FabricNode>();
  const nodeNamed = (name: string) => {
    const kind = KINDS[name] ?? (name.includes(" ") ? "adapter" : "switch");
    const node = nodes.get(name) ?? {
      guid: `0x${(nodes.size + 1).toString(16).padStart(16, "0")}`,
      kind,
      name,
      description: name,
      host: kind === "adapter" ? name.slice(0, name.indexOf(" ")) : null,
      lid: null,
      port_count: 0,
      tier: kind === "switch" ? tierOf(name) : null,
      chassis: null,
    };
    nodes.set(name, node);
    return node;
  };
  const nextPort = (name: string) => ({
    guid: nodeNamed(name).guid,
    port: ++nodeNamed(name).port_count,
  });
  const links = cables.map(([from, to]): Link => ({
    a: nextPort(from),
    b: nextPort(to),
    lanes: 4,
    speed: "HDR",
    capacity_bytes_per_second: 25e9,
  }));
  uncabled.forEach(nodeNamed);
  return { version: "1", nodes: [...nodes.values()], links, chassis: [] };
}

export function fabricOf(cables: Cable[], uncabled: string[] = []): Fabric {
  return new Fabric("test", topologyOf(cables, uncabled));
}

export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

export function fatTree(leaves: number, spines: number, hostsPerLeaf: number, pod = ""): Cable[] {
  return upTo(leaves).flatMap((leaf) => [
    ...upTo(spines).map((spine): Cable => [`${pod}leaf${leaf}`, `${pod}spine${spine}`]),
    ...upTo(hostsPerLeaf).map((host): Cable => [
      `${pod}n${(leaf - 1) * hostsPerLeaf + host} hca`,
      `${pod}leaf${leaf}`,
    ]),
  ]);
}

export function directionOf(fabric: Fabric, from: string, to: string): Direction {
  for (let direction = 0; direction < 2 * fabric.links.length; direction++) {
    if (fabric.senderName(direction) === from && fabric.label(fabric.receiver(direction)) === to)
      return direction;
  }
  throw new Error(`No link from ${from} to ${to}`);
}
