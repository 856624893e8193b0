import type { PortId } from "../api/types";
import { BAND_FLOORS } from "./bands";
import type { Camera } from "./camera";
import { COLOURINGS } from "./colouring";
import type { Window } from "./heatMap";
import type { JobRef } from "./jobs";
import type { Order } from "./table";
import { formatSpan, parseSpan, type TimeRange } from "./timeRange";

const PAGES = [
  "overview",
  "map",
  "jobs",
  "job",
  "compare",
  "host",
  "switch",
  "link",
  "events",
  "alerts",
  "cables",
  "changes",
  "health",
  "settings",
] as const;

export type PageName = (typeof PAGES)[number];

/** How one part of a view is kept in the query string. What cannot be read is its default. */
interface Field<T> {
  read(query: URLSearchParams): T;
  write(value: T): Record<string, string | number | null | undefined>;
}

function text(name: string): Field<string | null> {
  return {
    read: (query) => query.get(name) || null,
    write: (value) => ({ [name]: value || null }),
  };
}

function number(name: string, pattern = /^\d{1,10}(\.\d+)?$/): Field<number | null> {
  return {
    read: (query) => (pattern.test(query.get(name) ?? "") ? Number(query.get(name)) : null),
    write: (value) => ({ [name]: value }),
  };
}

const integer = (name: string) => number(name, /^\d{1,9}$/);

/** The first choice is the default. */
function choice<T extends string>(name: string, choices: readonly [T, ...T[]]): Field<T> {
  return {
    read: (query) => choices.find((one) => one === query.get(name)) ?? choices[0],
    write: (value) => ({ [name]: value === choices[0] ? null : value }),
  };
}

function port(name: string): Field<PortId | null> {
  return {
    read(query) {
      const [, guid, digits] =
        /^(0x[0-9a-f]{16}):(\d{1,3})$/.exec(query.get(name)?.toLowerCase() ?? "") ?? [];
      return guid === undefined ? null : { guid, port: Number(digits) };
    },
    write: (value) => ({ [name]: value && `${value.guid}:${value.port}` }),
  };
}

function job(prefix: string): Field<JobRef | null> {
  const [id, cluster, attempt] = [`${prefix}job`, `${prefix}cluster`, `${prefix}attempt`];
  return {
    read(query) {
      const value = query.get(id);
      if (!value) return null;
      return {
        id: value,
        cluster: query.get(cluster) ?? undefined,
        attempt: integer(attempt).read(query) ?? undefined,
      };
    },
    write: (value) => ({ [id]: value?.id, [cluster]: value?.cluster, [attempt]: value?.attempt }),
  };
}

/** With no page named, what only the map understands means the map. */
const page: Field<PageName> = {
  read: (query) =>
    !query.has("page") && ["metric", "job", "link"].some((name) => query.get(name))
      ? "map"
      : choice("page", PAGES).read(query),
  write: (value) => choice("page", PAGES).write(value),
};

const range: Field<TimeRange | null> = {
  read(query) {
    const [from, to] = [number("from").read(query), number("to").read(query)];
    if (from !== null && to !== null && from < to) return { from, to };
    const last = parseSpan(query.get("last") ?? "");
    return last === null ? null : { last };
  },
  write: (value) => (value && "last" in value ? { last: formatSpan(value.last) } : { ...value }),
};

const bands: Field<number[]> = {
  read(query) {
    const listed = query.get("bands")?.split(",") ?? [];
    return [...BAND_FLOORS.keys()].filter((band) => listed.includes(String(band)));
  },
  write: (value) => ({ bands: value.join(",") || null }),
};

const zoom: Field<Camera | null> = {
  read(query) {
    const [left = NaN, span = NaN] = query.get("zoom")?.split(",").map(Number) ?? [];
    return left >= 0 && span >= 1e-5 && left + span <= 1.001 ? { left, span } : null;
  },
  write: (value) => ({
    zoom: value && value.span < 1 ? `${value.left.toFixed(5)},${value.span.toFixed(5)}` : null,
  }),
};

const cells: Field<Window | null> = {
  read(query) {
    const [, left, top, size] =
      /^(\d{1,9}),(\d{1,9}),([1-9]\d{0,8})$/.exec(query.get("cells") ?? "") ?? [];
    return size === undefined ? null : { left: Number(left), top: Number(top), size: Number(size) };
  },
  write: (value) => ({ cells: value && `${value.left},${value.top},${value.size}` }),
};

/** Like `jobs.-ran-for,events.severity`, where the minus puts the highest first. */
const order: Field<Record<string, Order>> = {
  read: (query) =>
    Object.fromEntries(
      [...(query.get("order") ?? "").matchAll(/([\w-]+)\.(-?)([\w-]+)/g)].map(
        ([, table = "", minus, by = ""]) => [table, { by, descending: minus === "-" }],
      ),
    ),
  write: (value) => ({
    order:
      Object.entries(value)
        .map(([table, { by, descending }]) => `${table}.${descending ? "-" : ""}${by}`)
        .join(",") || null,
  }),
};

const FIELDS = {
  page,
  /** Null for the first that has a collector. */
  fabric: text("fabric"),
  metric: choice("metric", COLOURINGS),
  job: job(""),
  /** The job beside it, in a comparison. */
  other: job("other_"),
  /** A link, by either of its ports. That port's direction is shown first. */
  link: port("link"),
  /** A congestion tree, by its root. */
  tree: port("tree"),
  host: text("host"),
  /** A GUID. */
  switch: text("switch"),
  user: text("user"),
  rank: integer("rank"),
  /** The hosts at the ends of a route. */
  source: text("source"),
  target: text("target"),
  bands,
  zoom,
  /** The part of a job's matrix that is zoomed into. */
  cells,
  /** The kind of traffic in that matrix. */
  traffic: text("traffic"),
  /** By table. */
  order,
  q: text("q"),
  state: text("state"),
  kind: text("kind"),
  sort: text("sort"),
  tab: text("tab"),
  /** Null for the page's own default. */
  range,
  /** The moment that the map replays. Null is live. */
  at: number("at"),
};

/** Everything that a shared link restores. It lives in the query string. */
export type View = { [K in keyof typeof FIELDS]: ReturnType<(typeof FIELDS)[K]["read"]> };

const ENTRIES = Object.entries(FIELDS) as [keyof View, Field<unknown>][];

export function parseView(search: string): View {
  const query = new URLSearchParams(search);
  return Object.fromEntries(ENTRIES.map(([key, field]) => [key, field.read(query)])) as View;
}

export function formatView(view: View): string {
  const query = new URLSearchParams();
  for (const [key, field] of ENTRIES) {
    for (const [name, value] of Object.entries(field.write(view[key]))) {
      if (value != null) query.set(name, String(value));
    }
  }
  const written = query.toString().replaceAll("%3A", ":").replaceAll("%2C", ",");
  return written === "" ? "" : `?${written}`;
}

/** A change that names a page starts afresh, keeping only the fabric and the time range. */
export function changeView(view: View, change: Partial<View>): View {
  if (change.page === undefined) return { ...view, ...change };
  return { ...parseView(""), fabric: view.fabric, range: view.range, ...change };
}
