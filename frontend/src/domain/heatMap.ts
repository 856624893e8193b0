import { clamp } from "./camera";
import { compareNames } from "./names";

export interface Edge {
  from: number | string;
  to: number | string;
  bytes: number;
}

/** Who sent how much to whom, as a square. */
export interface Grid {
  /** Of each row, and of the same column. */
  names: (number | string)[];
  /** By sender, then by receiver. */
  bytes: Float64Array;
  /** The range of the cells that are not empty. */
  least: number;
  most: number;
}

/** A square part of a grid, in cells. */
export interface Window {
  left: number;
  top: number;
  size: number;
}

/** Ranks keep their places even where some sent nothing; `block` of them share a row. */
function namesOf(edges: readonly Edge[], block: number): Grid["names"] {
  const seen = [...new Set(edges.flatMap(({ from, to }) => [from, to]))];
  if (!seen.every((name) => typeof name === "number")) return seen.map(String).sort(compareNames);
  const last = seen.reduce((most, rank) => Math.max(most, rank), -1);
  return Array.from({ length: Math.floor(last / block) + 1 }, (_, row) => row * block);
}

export function gridOf(edges: readonly Edge[], block: number): Grid {
  const names = namesOf(edges, block);
  const rows = new Map(names.map((name, row) => [name, row]));
  const bytes = new Float64Array(names.length ** 2);
  for (const edge of edges) {
    const cell = (rows.get(edge.from) ?? NaN) * names.length + (rows.get(edge.to) ?? NaN);
    bytes[cell] = (bytes[cell] ?? 0) + edge.bytes;
  }
  const filled = bytes.filter((value) => value > 0);
  return {
    names,
    bytes,
    least: filled.reduce((a, b) => Math.min(a, b), Infinity),
    most: filled.reduce((a, b) => Math.max(a, b), 0),
  };
}

/** Where the colour scale begins. It spans a factor of ten at least, or an even matrix would look uneven. */
export const floorOf = ({ least, most }: Grid): number => Math.min(least, most / 10);

/** Where a cell's bytes lie on the colour scale, from 0 to 1. The scale is logarithmic. */
export function shadeOf(grid: Grid, bytes: number): number {
  return Math.log(bytes / floorOf(grid)) / Math.log(grid.most / floorOf(grid));
}

/** The window of a given size whose middle is nearest to a cell, within a grid of `rows`. */
export function windowAround(column: number, row: number, size: number, rows: number): Window {
  const side = clamp(Math.round(size), Math.min(2, rows), rows);
  const start = (middle: number) => clamp(Math.round(middle - side / 2), 0, rows - side);
  return { left: start(column), top: start(row), size: side };
}
