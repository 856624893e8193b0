import type { Chassis, FabricNode, Link, PortId, Topology } from "../api/types";
import { elementAt } from "./elementAt";
import { hostKey, labelsOf } from "./names";

/** One direction of a link, and an index into the live values: 2i leaves by link i's `a`. */
export type Direction = number;

export const linkOf = (direction: Direction): number => direction >> 1;
export const reverse = (direction: Direction): Direction => direction ^ 1;

const portKey = ({ guid, port }: PortId) => `${guid}:${port}`;

/** A topology, indexed. Nodes and links are known by their positions in the API's arrays. */
export class Fabric {
  readonly version: string;
  readonly nodes: readonly FabricNode[];
  readonly links: readonly Link[];
  /** Each node's host as a hostKey, or null. */
  readonly hostKeys: readonly (string | null)[];
  /** The directions that leave each node. */
  readonly exits: readonly Direction[][];
  private readonly labels: string[];
  private readonly chassis: Map<string | null, Chassis>;
  private readonly senders: Int32Array;
  private readonly directions = new Map<string, Direction>();

  constructor(
    readonly name: string,
    topology: Topology,
  ) {
    this.version = topology.version;
    this.nodes = topology.nodes;
    this.links = topology.links;
    this.hostKeys = this.nodes.map(({ host }) => (host === null ? null : hostKey(host)));
    this.labels = labelsOf(this.nodes);
    this.chassis = new Map(topology.chassis.map((chassis) => [chassis.guid, chassis]));
    this.exits = this.nodes.map(() => []);
    this.senders = new Int32Array(this.links.length * 2);

    const nodeByGuid = new Map(this.nodes.map((node, index) => [node.guid, index]));
    for (let direction = 0; direction < this.senders.length; direction++) {
      const port = this.port(direction);
      const node = nodeByGuid.get(port.guid);
      if (node === undefined) throw new Error(`A link ends at the unlisted node ${port.guid}.`);
      this.senders[direction] = node;
      this.directions.set(portKey(port), direction);
      elementAt(this.exits, node).push(direction);
    }
  }

  node(index: number): FabricNode {
    return elementAt(this.nodes, index);
  }

  label(node: number): string {
    return elementAt(this.labels, node);
  }

  /** The director that a switch is a chip of. */
  chassisOf(node: number): Chassis | undefined {
    return this.chassis.get(this.node(node).chassis);
  }

  link(direction: Direction): Link {
    return elementAt(this.links, linkOf(direction));
  }

  /** The port that a direction leaves by. */
  port(direction: Direction): PortId {
    const link = this.link(direction);
    return direction % 2 === 0 ? link.a : link.b;
  }

  sender(direction: Direction): number {
    return elementAt(this.senders, direction);
  }

  receiver(direction: Direction): number {
    return this.sender(reverse(direction));
  }

  senderName(direction: Direction): string {
    return this.label(this.sender(direction));
  }

  /** Undefined for a port whose link is not up. */
  directionFrom(port: PortId): Direction | undefined {
    return this.directions.get(portKey(port));
  }

  /** The adapters of the same host as a node, that node included. */
  rails(node: number): number[] {
    const host = this.hostKeys[node];
    if (host == null) return [node];
    return [...this.hostKeys.keys()].filter((other) => this.hostKeys[other] === host);
  }
}
