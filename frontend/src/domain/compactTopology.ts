import type { CompactTopology, Topology } from "../api/types";
import { elementAt } from "./elementAt";

/** Turns columns into the rows that the plain topology route has. */
export function expandTopology({
  version,
  nodes,
  links,
  rates,
  chassis,
}: CompactTopology): Topology {
  const enclosures = new Map(
    chassis.flatMap(({ guid, nodes: chips }) => chips.map((chip) => [chip, guid])),
  );
  const end = (index: number) => ({
    guid: elementAt(nodes.guid, elementAt(links.node, index)),
    port: elementAt(links.port, index),
  });
  return {
    version,
    chassis,
    nodes: nodes.guid.map((guid, index) => ({
      guid,
      kind: elementAt(nodes.kind, index),
      name: elementAt(nodes.name, index),
      description: nodes.description[index] ?? elementAt(nodes.name, index),
      host: elementAt(nodes.host, index),
      lid: elementAt(nodes.lid, index),
      port_count: elementAt(nodes.port_count, index),
      tier: elementAt(nodes.tier, index),
      chassis: enclosures.get(guid) ?? null,
    })),
    links: links.rate.map((rate, index) => {
      const { lanes, speed, capacity_bytes_per_second } = elementAt(rates, rate);
      return { a: end(2 * index), b: end(2 * index + 1), lanes, speed, capacity_bytes_per_second };
    }),
  };
}
