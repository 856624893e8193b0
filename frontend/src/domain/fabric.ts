import type { Chassis, FabricNode, Link, PortId, Topology } from "../api/types";
import { elementAt } from "./elementAt";
import { hostKey, labelsOf } from "./names";

/** One direction of a link, and an index into the live values: 2i leaves by link i's `a`. */
export type Direction = number;

export const linkOf = (direction: Direction): number => direction >> 1;
export const reverse = (direction: Direction): Direction => direction ^ 1;

export const portKey = ({ guid, port }: PortId): string => `${guid}:${port}`;

/** A topology, indexed. Nodes and links are known by their positions in the API's arrays. */
export class Fabric {
  readonly version: string;
  readonly nodes: readonly FabricNode[];
  readonly links: readonly Link[];

  /** The directions that leave each node. */
  readonly exits: readonly Direction[][];
  private readonly labels: string[];
  private readonly chassis: Map<string | null, Chassis>;
  private readonly senders: Int32Array;
  private readonly byGuid = new Map<string, number>();
  private readonly byHost = new Map<string, number[]>();

  constructor(
    readonly name: string,
    topology: Topology,
  ) {
    this.version = topology.version;
    this.nodes = topology.nodes;
    this.links = topology.links;
    this.nodes.forEach(({ host }, node) => {
      if (host === null) return;
      const key = hostKey(host);
      if (!this.byHost.get(key)?.push(node)) this.byHost.set(key, [node]);
    });
    this.labels = labelsOf(this.nodes);
    this.chassis = new Map(topology.chassis.map((chassis) => [chassis.guid, chassis]));
    this.exits = this.nodes.map(() => []);
    this.senders = new Int32Array(this.links.length * 2);

    this.nodes.forEach(({ guid }, node) => this.byGuid.set(guid, node));
    for (let direction = 0; direction < this.senders.length; direction++) {
      const port = this.port(direction);
      const node = this.find(port.guid);
      if (node === undefined) throw new Error(`A link ends at the unlisted node ${port.guid}.`);
      this.senders[direction] = node;

      elementAt(this.exits, node).push(direction);
    }
  }

  node(index: number): FabricNode {
    return elementAt(this.nodes, index);
  }

  find(guid: string): number | undefined {
    return this.byGuid.get(guid);
  }

  /** However its name is spelt. None for a host that is not on this fabric. */
  adaptersOf(host: string): readonly number[] {
    return this.byHost.get(hostKey(host)) ?? [];
  }

  get hostCount(): number {
    return this.byHost.size;
  }

  label(node: number): string {
    return elementAt(this.labels, node);
  }

  /** Undefined for a node that is not on this fabric. */
  labelOf(guid: string): string | undefined {
    return this.labels[this.find(guid) ?? -1];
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

  directionName(direction: Direction): string {
    return `${this.senderName(direction)} → ${this.senderName(reverse(direction))}`;
  }

  /** Undefined for a port whose link is not up. */
  directionFrom({ guid, port }: PortId): Direction | undefined {
    return this.exits[this.find(guid) ?? -1]?.find((exit) => this.port(exit).port === port);
  }

  /** The adapters of the same host as a node, that node included. */
  rails(node: number): readonly number[] {
    const { host } = this.node(node);
    return host === null ? [node] : this.adaptersOf(host);
  }
}
