import { MINUTE, roundedOut, stepFor, type TimeRange } from "./timeRange";

/** Without a cluster and an attempt, it means the newest job with that id. */
export interface JobRef {
  id: string;
  cluster?: string;
  attempt?: number;
}

/** What a cluster user is told of someone else's job. It has no page, and no lasting key. */
export const isVeiled = ({ id, cluster }: JobRef): boolean => id === "another job" && !cluster;

export function jobKey({ id, cluster, attempt }: JobRef): string {
  return JSON.stringify([cluster, id, attempt]);
}

/** The time that a job has run. While it runs, a little more, so that the range seldom changes. */
export function lifeOf(
  { start, end }: { start: number; end: number | null },
  now: number,
): TimeRange {
  if (end !== null) return roundedOut({ from: start, to: end });
  const step = Math.max(MINUTE, stepFor({ from: start, to: now }, 20));
  return { last: Math.max(1, Math.ceil((now - start) / step)) * step };
}
