import { BAND_FLOORS } from "./bands";
import { reverse, type Direction } from "./fabric";
import type { Load, Metric } from "./liveLoad";

/** Whole percents, as shown, so that noise does not shuffle links that read the same. */
const step = (value: number | undefined) => Math.round((value || 0) * 100);

/** Orders directions by one metric, then by the other. */
export function worstFirst(load: Load, metric: Metric): (a: Direction, b: Direction) => number {
  const values = load[metric];
  const others = load[metric === "stall" ? "utilization" : "stall"];
  return (a, b) => step(values[b]) - step(values[a]) || step(others[b]) - step(others[a]) || a - b;
}

/** The hotter direction of each of the hottest links. Idle and unknown links are left out. */
export function rankLinks(load: Load, metric: Metric, limit: number): Direction[] {
  const values = load[metric];
  const hotterFirst = worstFirst(load, metric);
  const isActive = (direction: Direction) => (values[direction] ?? 0) >= BAND_FLOORS[1];

  // Sorting every link of a large fabric in each sweep would drop frames.
  const best: Direction[] = [];
  for (let forth = 0; forth < values.length; forth += 2) {
    const back = reverse(forth);
    if (!isActive(forth) && !isActive(back)) continue;
    const hotter =
      !isActive(back) || (isActive(forth) && hotterFirst(forth, back) < 0) ? forth : back;
    const last = best[limit - 1];
    if (last !== undefined && hotterFirst(hotter, last) > 0) continue;
    best[Math.min(best.length, limit - 1)] = hotter;
    best.sort(hotterFirst);
  }
  return best;
}
