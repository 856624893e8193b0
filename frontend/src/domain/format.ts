import type { Link } from "../api/types";
import type { Period } from "./timeRange";

export const UNKNOWN = "–";

export type Reading = number | null | undefined;

export function isKnown(value: Reading): value is number {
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

/** In bytes, as file systems are measured. */
export function formatByteRate(bytesPerSecond: Reading): string {
  return isKnown(bytesPerSecond) ? `${formatBytes(bytesPerSecond)}/s` : UNKNOWN;
}

const COUNT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export function formatCount(count: Reading): string {
  return isKnown(count) ? COUNT.format(count) : UNKNOWN;
}

/** Three digits and a prefix, like `1.23 M`. */
export function formatNumber(value: Reading): string {
  return isKnown(value) ? withPrefix(value, "").trimEnd() : UNKNOWN;
}

export function countOf(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}

/** Whole seconds, in the two largest units. */
export function formatDuration(seconds: Reading): string {
  if (!isKnown(seconds)) return UNKNOWN;
  const whole = Math.max(0, Math.floor(seconds));
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${whole} s`;
  if (hours === 0) return `${minutes} min`;
  if (hours % 24 === 0) return `${hours / 24} d`;
  return hours < 24
    ? `${hours} h ${minutes % 60} min`
    : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/** Time spent in calls, which may be far below a second. */
export function formatSeconds(seconds: Reading): string {
  if (!isKnown(seconds)) return UNKNOWN;
  if (seconds >= 600) return formatDuration(seconds);
  if (seconds >= 0.9995 || seconds === 0) return `${Number(seconds.toPrecision(3))} s`;
  if (seconds >= 0.0009995) return `${Number((seconds * 1e3).toPrecision(3))} ms`;
  return `${Number((seconds * 1e6).toPrecision(3))} µs`;
}

const CLOCK = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" } as const;
const DATE = { day: "numeric", month: "short" } as const;

function timeFormat(options: Intl.DateTimeFormatOptions): (unixSeconds: number) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (unixSeconds) =>
    (format ??= new Intl.DateTimeFormat("en-GB", options)).format(unixSeconds * 1000);
}

export const formatClock = timeFormat(CLOCK);
export const formatDate = timeFormat(DATE);
/** For where the time zone is named nearby. */
export const formatTime = timeFormat({ ...CLOCK, ...DATE });
export const formatMoment = timeFormat({ ...CLOCK, ...DATE, timeZoneName: "short" });

/** The browser's, like `UTC` or `GMT-5`. */
export const formatZone = (unixSeconds: number): string =>
  formatMoment(unixSeconds).replace(/.* /, "");

export function formatPeriod({ from, to }: Period): string {
  const end = formatDate(from) === formatDate(to) ? formatClock(to) : formatTime(to);
  return `${formatTime(from)} – ${end}`;
}

/** RFC 3339 in UTC, which sorts as text and suits an export. */
export function formatIso(unixSeconds: Reading): string | null {
  return isKnown(unixSeconds) ? new Date(unixSeconds * 1000).toISOString() : null;
}

/** `link_down` as `Link down`. */
export function formatTerm(term: string): string {
  return term.charAt(0).toUpperCase() + term.slice(1).replaceAll("_", " ");
}

/** Like `4× HDR · 200 Gb/s`. */
export function formatLinkSpeed({
  lanes,
  speed,
  capacity_bytes_per_second: capacity,
}: Pick<Link, "lanes" | "speed" | "capacity_bytes_per_second">): string {
  if (lanes === null || speed === null || capacity === null) return "Unknown speed";
  return `${lanes}× ${speed} · ${formatRate(capacity)}`;
}

/** A range of message sizes, whose bounds are powers of two: like `4 KiB – 8 KiB`. */
export function formatSizeRange(smallest: number, largest: number): string {
  const binary = (bytes: number) => {
    const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
    return `${Number((bytes / 1024 ** power).toPrecision(4))} ${["B", "KiB", "MiB", "GiB", "TiB"][power] ?? ""}`;
  };
  return smallest === largest ? binary(smallest) : `${binary(smallest)} – ${binary(largest + 1)}`;
}
