import { serverTime } from "../api/clock";
import { SLOW_POLL_MS } from "../api/queries";
import { useApi } from "../api/useApi";
import { useRange } from "../app/useView";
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
