import { BAND_FLOORS } from "./bands";
import { elementAt } from "./elementAt";
import type { Direction } from "./fabric";

export const COLOURINGS = ["utilization", "stall", "errors", "job"] as const;

/** What the map's colours stand for. */
export type Colouring = (typeof COLOURINGS)[number];

/** Where each colour band begins, for errors. */
export const ERROR_FLOORS = [0, 1, 10, 100, 1e3, 1e4, 1e5] as const;

/** How many jobs or series get a colour of their own. The rest share the one after. */
export const HUES = 7;

/**
 * Error counts as values that fall in the same bands as fractions do. A direction whose port gave
 * no reading in `readings` stays unknown.
 */
export function errorHeat(
  errors: ReadonlyMap<Direction, number>,
  readings: Float64Array,
): Float64Array {
  const heat = readings.map((reading) => (Number.isNaN(reading) ? NaN : 0));
  for (const [direction, count] of errors) {
    const band = ERROR_FLOORS.findLastIndex((floor) => count >= floor);
    heat[direction] = elementAt(BAND_FLOORS, Math.max(band, Number(count > 0)));
  }
  return heat;
}

/**
 * Gives the first `HUES` keys a colour each. One that had a colour in `before` keeps it, so that
 * the map does not change colours when another job starts.
 */
export function assignHues(
  keys: readonly string[],
  before: ReadonlyMap<string, number>,
): Map<string, number> {
  const chosen = keys.slice(0, HUES);
  const hues = new Map([...before].filter(([key]) => chosen.includes(key)));
  const free = [...Array(HUES).keys()].filter((hue) => ![...hues.values()].includes(hue));
  for (const key of chosen) if (!hues.has(key)) hues.set(key, free.shift() ?? HUES);
  return hues;
}
