import type { PortId } from "../api/types";
import { elementAt } from "./elementAt";
import type { Direction, Fabric } from "./fabric";
import { compareNames } from "./names";

/** The directions that leave a host, by adapter and port. An adapter's GUID stands for itself. */
export function railsOf(fabric: Fabric, host: string): Direction[] {
  const node = fabric.find(host);
  return (node === undefined ? fabric.adaptersOf(host) : [node])
    .flatMap((adapter) => elementAt(fabric.exits, adapter))
    .sort(
      (a, b) =>
        compareNames(fabric.senderName(a), fabric.senderName(b)) ||
        fabric.port(a).port - fabric.port(b).port,
    );
}

/** Rail N sends to rail N, for as many as both hosts have. */
export function railPairs(fabric: Fabric, source: string, target: string): [PortId, PortId][] {
  const far = railsOf(fabric, target);
  return railsOf(fabric, source)
    .slice(0, far.length)
    .map((rail, index) => [fabric.port(rail), fabric.port(elementAt(far, index))]);
}
