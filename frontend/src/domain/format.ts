import type { Link } from "../api/types";

export const UNKNOWN = "–";

type Reading = number | null | undefined;

function isKnown(value: Reading): value is number {
  return value != null && !Number.isNaN(value);
}

export function formatPercent(fraction: Reading): string {
  if (!isKnown(fraction)) return UNKNOWN;
  return fraction > 0 && fraction < 0.005 ? "<1%" : `${Math.round(fraction * 100)}%`;
}

function withPrefix(value: number, unit: string): string {
  const prefixes = ["", "k", "M", "G", "T", "P", "E"];
  let scaled = value;
  while (scaled >= 999.5 && prefixes.length > 1) {
    scaled /= 1000;
    prefixes.shift();
  }
  return `${Number(scaled.toPrecision(3))} ${prefixes[0] ?? ""}${unit}`;
}

export function formatBytes(bytes: Reading): string {
  return isKnown(bytes) ? withPrefix(Math.round(bytes), "B") : UNKNOWN;
}

/** In bits, as links are sold. */
export function formatRate(bytesPerSecond: Reading): string {
  return isKnown(bytesPerSecond) ? withPrefix(Math.round(bytesPerSecond * 8), "b/s") : UNKNOWN;
}

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function countOf(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}

/** Whole seconds, in the two largest units. */
export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${whole} s`;
  if (hours === 0) return `${minutes} min`;
  return hours < 24
    ? `${hours} h ${minutes % 60} min`
    : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/** Time spent in calls, which may be far below a second. */
export function formatSeconds(seconds: number): string {
  if (seconds >= 600) return formatDuration(seconds);
  if (seconds >= 0.9995 || seconds === 0) return `${Number(seconds.toPrecision(3))} s`;
  if (seconds >= 0.0009995) return `${Number((seconds * 1e3).toPrecision(3))} ms`;
  return `${Number((seconds * 1e6).toPrecision(3))} µs`;
}

const CLOCK = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" } as const;

export function formatClock(unixSeconds: number): string {
  return new Date(unixSeconds * 1000).toLocaleTimeString("en-GB", CLOCK);
}

export function formatMoment(unixSeconds: number): string {
  const options = { ...CLOCK, day: "numeric", month: "short", timeZoneName: "short" } as const;
  return new Date(unixSeconds * 1000).toLocaleString("en-GB", options);
}

/** Like `4× HDR · 200 Gb/s`. */
export function formatLinkSpeed({
  lanes,
  speed,
  capacity_bytes_per_second: capacity,
}: Link): string {
  if (lanes === null || speed === null || capacity === null) return "Unknown speed";
  return `${lanes}× ${speed} · ${formatRate(capacity)}`;
}
