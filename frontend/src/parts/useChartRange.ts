import { serverTime } from "../api/clock";
import { SLOW_POLL_MS } from "../api/queries";
import { useApi } from "../api/useApi";
import { useRange } from "../app/useView";
import type { Fabric } from "../domain/fabric";
import { MINUTE, type TimeRange } from "../domain/timeRange";

/** When the oldest of a fabric's stored counters is from. */
export function useOldest(fabric: string): number | null | undefined {
  return useApi("/fabrics/{fabric}/history", { path: { fabric } }, { every: SLOW_POLL_MS }).data
    ?.from;
}

/** The view's range. The default is shorter on a new installation, whose charts would be all but empty. */
export function useChartRange(fabric: string): TimeRange {
  const age = serverTime() - (useOldest(fabric) ?? 0);
  return useRange(age < 5 * MINUTE ? 5 * MINUTE : 15 * MINUTE);
}

const MOST_LINKS_BY_THE_SECOND = 2000;

/** For a series over a whole fabric or tier. A large one is asked by the minute, which is rolled up. */
export function leastStepOver(fabric: Fabric): number {
  return fabric.links.length > MOST_LINKS_BY_THE_SECOND ? MINUTE : 1;
}
