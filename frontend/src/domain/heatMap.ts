import type { Matrix } from "../api/types";
import { clamp } from "./camera";

/** A square part of a matrix, in positions: ranks, or places among the job's hosts. */
export interface Window {
  left: number;
  top: number;
  size: number;
}

/** Who sent how much to whom, within a window. */
export interface Grid {
  window: Window;
  /** Cells along each side. Each stands for `block` positions. */
  side: number;
  block: number;
  /** By sender, then by receiver. */
  bytes: Float64Array;
  /** The ends of the colour scale. */
  least: number;
  most: number;
}

export function gridOf({ edges, block, hosts }: Omit<Matrix, "size">, window: Window): Grid {
  const places = new Map(hosts.map((host, place) => [host, place]));
  const side = Math.ceil(window.size / block);
  const cellOf = (end: number | string, first: number) =>
    Math.floor(((typeof end === "number" ? end : (places.get(end) ?? NaN)) - first) / block);
  const bytes = new Float64Array(side ** 2);
  for (const edge of edges) {
    const cell = cellOf(edge.from, window.top) * side + cellOf(edge.to, window.left);
    bytes[cell] = (bytes[cell] ?? 0) + edge.bytes;
  }
  const most = bytes.reduce((a, b) => Math.max(a, b), 0);
  // The scale spans a factor of ten at least, or an even matrix would look uneven.
  const least = bytes.reduce((a, b) => Math.min(a, b || a), most / 10);
  return { window, side, block, bytes, least, most };
}

/** Where a cell's bytes lie on the colour scale, from 0 to 1. The scale is logarithmic. */
export function shadeOf({ least, most }: Grid, bytes: number): number {
  return Math.log(bytes / least) / Math.log(most / least);
}

/** The window of a given size whose middle is nearest to a point, in a matrix of `whole`. */
export function windowAround(x: number, y: number, size: number, whole: number): Window {
  const side = clamp(Math.round(size), Math.min(2, whole), whole);
  const start = (middle: number) => clamp(Math.round(middle - side / 2), 0, whole - side);
  return { left: start(x), top: start(y), size: side };
}
