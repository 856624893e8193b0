import type { ReplyOf } from "../../api/client";

export type Picture = ReplyOf<"/jobs/{id}/gpu">;
export type Edge = Picture["edges"][number];
export type Origins = ReplyOf<"/jobs/{id}/gpu/origins">;
export type Site = Origins["lines"][number]["site"];

export type Measure = "bytes" | "count";
export type Scale = "log" | "linear";

export interface Pair {
  from: string;
  to: string;
}

export const MECHANISMS: Record<Edge["mechanism"], string> = {
  nccl: "NCCL",
  network: "Network",
  copy: "Copies",
  unified_memory: "Unified memory",
  remote_access: "In kernels",
};

export const keyOf = ({ from, to }: Pair): string => JSON.stringify([from, to]);

export interface Sum extends Pair {
  value: number;
  /** Some of it was worked out, not counted. */
  isModelled: boolean;
}

function addTo(sums: Map<string, Sum>, more: Sum): void {
  const { value = 0, isModelled = false } = sums.get(keyOf(more)) ?? {};
  sums.set(keyOf(more), {
    ...more,
    value: value + more.value,
    isModelled: isModelled || more.isModelled,
  });
}

/** By keyOf(), over all mechanisms and bases. */
export function sumPairs(edges: readonly Edge[], measure: Measure): Map<string, Sum> {
  const sums = new Map<string, Sum>();
  for (const { from, to, basis, [measure]: value } of edges)
    addTo(sums, { from, to, value, isModelled: basis === "modelled" });
  return sums;
}

/** Rows and columns of a matrix, each a run of ends. */
export interface Blocks {
  senders: string[][];
  receivers: string[][];
  /** By keyOf() of the runs' first ends. */
  sums: Map<string, Sum>;
}

/** Merges neighbouring ends, so that neither side has more than `most` runs. */
export function inBlocks(sums: Iterable<Sum>, from: string[], to: string[], most: number): Blocks {
  const size = Math.ceil(Math.max(from.length, to.length) / most);
  const runsOf = (names: string[]) =>
    Array.from({ length: Math.ceil(names.length / size) }, (_, run) =>
      names.slice(run * size, (run + 1) * size),
    );
  const firstsOf = (names: string[]) =>
    new Map(names.map((name, index) => [name, names[index - (index % size)]]));
  const [rows, columns] = [firstsOf(from), firstsOf(to)];
  const merged = new Map<string, Sum>();
  for (const sum of sums) {
    const [row, column] = [rows.get(sum.from), columns.get(sum.to)];
    if (row !== undefined && column !== undefined) addTo(merged, { ...sum, from: row, to: column });
  }
  return { senders: runsOf(from), receivers: runsOf(to), sums: merged };
}

const LAST_SHADE = 6;

/** Gives each of `values` a colour of the theme. A log scale spans a factor of ten at least. */
export function colourScale(values: readonly number[], scale: Scale) {
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  const least = values.reduce((a, b) => (b > 0 ? Math.min(a, b) : a), most / 10);
  const fractionOf = (value: number) =>
    scale === "log" ? Math.log(value / least) / Math.log(most / least) : value / most;
  const colourOf = (value: number) =>
    value > 0
      ? `var(--utilization-${1 + Math.round((LAST_SHADE - 1) * fractionOf(value))})`
      : undefined;
  return { most, least: scale === "log" ? least : 0, fractionOf, colourOf };
}

/** `jacobi.cu:125`, or as much of that as is known. */
export function describeSite({ file, line, function: name }: Site): string | null {
  if (file !== null) return `${file.slice(file.lastIndexOf("/") + 1)}:${line ?? "?"}`;
  return name ?? (line === null ? null : `line ${line}`);
}
