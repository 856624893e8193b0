import type { Period } from "./timeRange";

/** `[time, value]`, oldest first. A null value marks a gap. */
export type Points = readonly (readonly (number | null)[])[];

/** Null where a series has a gap, and undefined where only the others have a point. */
export type Values = (number | null | undefined)[];

/** Puts series on one axis of time. */
export function align(series: readonly Points[]): { times: number[]; columns: Values[] } {
  const byTime = series.map((points) => new Map(points.map(([time, value]) => [time ?? 0, value])));
  const times = [...new Set(byTime.flatMap((values) => [...values.keys()]))].sort((a, b) => a - b);
  return { times, columns: byTime.map((values) => times.map((time) => values.get(time))) };
}

/** Each column on top of those before it. Only a time at which none is known stays a gap. */
export function stack(columns: readonly Values[]): Values[] {
  const totals = (columns[0] ?? []).map((_, index): number | null =>
    columns.some((column) => column[index] != null) ? 0 : null,
  );
  return columns.map((column) => {
    totals.forEach((total, index) => {
      if (total !== null) totals[index] = total + (column[index] ?? 0);
    });
    return [...totals];
  });
}

/** Values that run parallel to some times, as points. */
export function pointsOf(
  times: readonly (number | null | undefined)[],
  values: Readonly<Values>,
): Points {
  return times.map((time, index) => [time ?? null, values[index] ?? null]);
}

export function peaksOf({
  points,
  peaks,
}: {
  points: Points;
  peaks: readonly (number | null)[];
}): Points {
  return pointsOf(
    points.map(([time]) => time),
    peaks,
  );
}

export function hasReadings(points: Points): boolean {
  return points.some(([, value]) => value != null);
}

/** The mean and the highest of the values that are known, or null if none is. */
export function summarise(values: Iterable<number | null | undefined>) {
  let [count, sum, peak] = [0, 0, -Infinity];
  for (const value of values) {
    if (value == null || Number.isNaN(value)) continue;
    count++;
    sum += value;
    if (value > peak) peak = value;
  }
  return count === 0 ? null : { count, sum, mean: sum / count, peak };
}

/** An SVG path in a unit square: a bar for each step, the highest nearly filling it. */
export function outlineOf(points: Points, step: number, { from, to }: Period): string {
  const highest = 1.15 * (summarise(points.map(([, value]) => value))?.peak || 1);
  const width = step / (to - from);
  return points
    .map(([end, value]) =>
      end == null || !value
        ? ""
        : `M${(end - from) / (to - from)} 1v${-value / highest}h${-width}V1z`,
    )
    .join("");
}
