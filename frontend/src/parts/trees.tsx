import { atMoment, FAST_POLL_MS } from "../api/queries";
import type { Tree } from "../api/types";
import { useApi } from "../api/useApi";
import type { Fabric } from "../domain/fabric";
import { compareNames } from "../domain/names";
import { Badge } from "../ui/Badge";
import { DirectionName } from "./DirectionName";

const MEANINGS: Record<Tree["kind"], string> = {
  incast: "Many hosts send to one, and fill its link",
  oversubscribed: "More traffic is routed over a link between switches than it can carry",
  slow_receiver: "A host takes data more slowly than its link brings it",
  degraded_link: "A link runs below its proper rate",
};

export function useCongestion(fabric: string, at: number | null = null) {
  const params = { path: { fabric }, query: atMoment(at) };
  return useApi("/fabrics/{fabric}/congestion", params, { every: FAST_POLL_MS });
}

/** The worst first. Those that lose about as much go by name, or noise would keep shuffling them. */
export function inSteadyOrder(trees: readonly Tree[]): Tree[] {
  const rankOf = (tree: Tree) => Math.round(2 * Math.log2(tree.lost_bytes_per_second + 1));
  return [...trees].sort(
    (a, b) => rankOf(b) - rankOf(a) || compareNames(a.name, b.name) || a.root.port - b.root.port,
  );
}

export function TreeKind({ tree: { kind } }: { tree: Pick<Tree, "kind"> }) {
  const isFault = kind === "slow_receiver" || kind === "degraded_link";
  return (
    <Badge tone={isFault ? "error" : "warning"} title={MEANINGS[kind]}>
      {kind.replaceAll("_", " ")}
    </Badge>
  );
}

export function RootName({
  fabric,
  tree,
}: {
  fabric: Fabric;
  tree: Pick<Tree, "root" | "name" | "peer_name">;
}) {
  const direction = fabric.directionFrom(tree.root);
  if (direction === undefined) return `${tree.name} → ${tree.peer_name}`;
  return <DirectionName fabric={fabric} direction={direction} />;
}
