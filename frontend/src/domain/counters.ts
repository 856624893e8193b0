import type { Port } from "../api/types";

export interface ErrorCount {
  name: string;
  count: number;
  /** The counter is stuck at its maximum, so the true count may be higher. */
  saturated: boolean;
}

export const isErrorCounter = (name: string): boolean => !/_(bytes|packets|wait)$/.test(name);

/** The error counters that are above zero, or null if none of them was read. */
export function errorCounts({
  counters,
  saturated,
}: Pick<Port, "counters" | "saturated">): ErrorCount[] | null {
  const read = Object.entries(counters).flatMap(([name, count]) =>
    count === null || !isErrorCounter(name)
      ? []
      : { name, count, saturated: saturated.includes(name) },
  );
  return read.length === 0 ? null : read.filter(({ count }) => count > 0);
}
