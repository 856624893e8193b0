import { elementAt } from "./elementAt";
import type { Direction, Fabric } from "./fabric";

/** As the API counts: 0 for adapters, 1 for leaves, and so on up to `top`. */
export function tierName(tier: number, top: number): string {
  if (tier === 0) return "Adapters";
  if (top === 1) return "Switches";
  return top > 3 ? `Tier ${tier}` : (["Leaves", "Spines"][tier - 1] ?? "Cores");
}

export interface Tier {
  tier: number;
  name: string;
  /** Those that leave its nodes. */
  directions: Direction[];
}

/** The highest first. */
export function tiersOf(fabric: Fabric): Tier[] {
  const exits = new Map<number, Direction[]>();
  fabric.nodes.forEach(({ kind, tier }, node) => {
    const level = kind === "adapter" ? 0 : tier;
    if (level === null) return;
    const directions = exits.get(level) ?? [];
    exits.set(level, directions);
    directions.push(...elementAt(fabric.exits, node));
  });
  const top = Math.max(...exits.keys());
  return [...exits]
    .sort(([a], [b]) => b - a)
    .map(([tier, directions]) => ({ tier, name: tierName(tier, top), directions }));
}
