/** Unix seconds. */
export interface Period {
  from: number;
  to: number;
}

/** A fixed period, or the `last` so many seconds, which moves with the clock. */
export type TimeRange = Period | { last: number };

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = { d: DAY, h: HOUR, m: MINUTE, s: 1 } as const;
const SHORTEST_PERIOD = 5;

export function periodOf(range: TimeRange, now: number): Period {
  return "last" in range ? { from: now - range.last, to: now } : range;
}

/** Reads `90s`, `15m`, `6h` or `7d`. */
export function parseSpan(text: string): number | null {
  const [, count, unit] = /^([1-9]\d{0,3})([dhms])$/.exec(text) ?? [];
  return count === undefined ? null : Number(count) * UNITS[unit as keyof typeof UNITS];
}

export function formatSpan(seconds: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, one]) => seconds % one === 0) ?? ["s", 1];
  return `${Math.round(seconds / size)}${unit}`;
}

/** In whole seconds, and long enough to hold a few samples. */
export function roundedOut({ from, to }: Period): Period {
  return { from: Math.floor(Math.min(from, to - SHORTEST_PERIOD)), to: Math.ceil(to) };
}

/** Three times as long about the same middle, but never into the future. */
export function zoomedOut({ from, to }: Period, now: number): Period {
  const end = Math.min(to + (to - from), Math.max(now, to));
  return roundedOut({ from: end - 3 * (to - from), to: end });
}

const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, HOUR, 3 * HOUR, 6 * HOUR, DAY];

/** The finest round step that covers a period in at most so many points. */
export function stepFor({ from, to }: Period, points: number): number {
  return STEPS.find((step) => (to - from) / step <= points) ?? DAY;
}

/** For `<input type="datetime-local">`, in the browser's time zone. */
export function toLocalInput(unixSeconds: number): string {
  const date = new Date(unixSeconds * 1000);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export const fromLocalInput = (text: string): number => new Date(text).getTime() / 1000;

/** What a time slider spans: a range, less what is not kept, unless the moment `at` lies outside. */
export function replayPeriod(
  range: TimeRange,
  at: number | null,
  now: number,
  oldest?: number | null,
): Period {
  const asked = periodOf(range, now);
  const isOutside = at !== null && (at < asked.from || at > asked.to);
  const { from, to } = isOutside
    ? { from: at - HOUR / 2, to: Math.min(at + HOUR / 2, Math.max(now, at)) }
    : asked;
  const first =
    oldest != null && oldest < to ? Math.min(Math.ceil(oldest) + 1, at ?? Infinity) : from;
  return roundedOut({ from: Math.max(from, first), to: Math.floor(to) });
}
