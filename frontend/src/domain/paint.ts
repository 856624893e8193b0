import { bandOf, UNKNOWN_BAND } from "./bands";
import { HUES } from "./colouring";
import { elementAt } from "./elementAt";
import { linkOf, type Direction } from "./fabric";

/** How a direction is drawn: `QUIET`, `UNKNOWN_BAND`, a band, or one more than a job's hue. */
export type Ink = number;

/** Idle, or left out by a filter. */
export const QUIET: Ink = -2;
export const INKS = HUES + 2;

export interface Colours {
  /** By Direction. NaN is unknown, and so is whatever lies past the end. */
  values: Float64Array;
  /** By Direction, in place of the values: the hue of its largest job, or -1 for none. */
  hues?: Int8Array | null;
  /** Only these directions stand out, even idle ones. */
  lit?: ReadonlySet<Direction> | null;
  /** Likewise for bands, unless it is empty. */
  bands?: readonly number[];
}

export interface Blend {
  /** The band of the mean, or the commonest job. */
  along: Ink;
  against: Ink;
  /** The links that those would hide: two bands higher or more, or unknown. The highest first. */
  outliers: number[];
}

/** The ink of every direction, for one sweep. */
export class Paint {
  readonly isFiltered: boolean;
  /** The links that a filter has left. */
  readonly lit: number[] = [];
  private readonly inks: Int8Array;
  private readonly blends = new WeakMap<readonly Direction[], Blend>();

  constructor(
    links: number,
    private readonly colours: Colours,
  ) {
    const { values, hues, lit, bands = [] } = colours;
    this.isFiltered = Boolean(lit) || (!hues && bands.length > 0);
    this.inks = new Int8Array(2 * links).fill(QUIET);
    const colourIn = (direction: Direction) => {
      const ink = hues ? (hues[direction] ?? -1) + 1 : bandOf(values[direction]);
      const isWanted = hues || bands.length === 0 || bands.includes(ink);
      if (isWanted && (ink !== 0 || this.isFiltered)) this.inks[direction] = ink;
    };
    if (lit) lit.forEach(colourIn);
    else for (let direction = 0; direction < 2 * links; direction++) colourIn(direction);

    for (let link = 0; link < links && this.isFiltered; link++) {
      if (this.inkOfLink(link) !== QUIET) this.lit.push(link);
    }
  }

  get isByJob(): boolean {
    return Boolean(this.colours.hues);
  }

  ink(direction: Direction): Ink {
    return this.inks[direction] ?? QUIET;
  }

  inkOfLink(link: number): Ink {
    return Math.max(this.ink(2 * link), this.ink(2 * link + 1));
  }

  /** From 0 to 1: how likely it is that a pointer near a direction is aimed at it. */
  heat(direction: Direction): number {
    if (this.ink(direction) === QUIET) return 0;
    return this.isFiltered ? 1 : this.colours.values[direction] || 0;
  }

  /** How a bundle looks, given one direction of each of its links. */
  blend(directions: readonly Direction[]): Blend {
    let blend = this.blends.get(directions);
    if (!blend) {
      const inkOf = (way: number) =>
        this.isByJob ? this.commonest(directions, way) : this.mean(directions, way);
      const [along, against] = [inkOf(0), inkOf(1)];
      blend = { along, against, outliers: this.outliers(directions, Math.max(along, against)) };
      this.blends.set(directions, blend);
    }
    return blend;
  }

  private outliers(directions: readonly Direction[], blended: Ink): number[] {
    if (this.isByJob) return [];
    const standsOut = (ink: Ink) =>
      ink === UNKNOWN_BAND ? blended !== UNKNOWN_BAND : ink > Math.max(blended, -1) + 1;
    return directions
      .filter((direction) => standsOut(this.inkOfLink(linkOf(direction))))
      .map(linkOf)
      .sort((a, b) => this.inkOfLink(b) - this.inkOfLink(a));
  }

  /** Of the directions, or with a `way` of 1 of their reverses. */
  private mean(directions: readonly Direction[], way: number): Ink {
    let [counted, known, sum] = [0, 0, 0];
    for (const along of directions) {
      const direction = along ^ way;
      if (this.isFiltered && this.ink(direction) === QUIET) continue;
      counted++;
      const value = this.colours.values[direction] ?? NaN;
      if (Number.isNaN(value)) continue;
      known++;
      sum += value;
    }
    const ink = bandOf(sum / known);
    return counted === 0 || (ink === 0 && !this.isFiltered) ? QUIET : ink;
  }

  private commonest(directions: readonly Direction[], way: number): Ink {
    const counts = new Array<number>(INKS).fill(0);
    for (const direction of directions) {
      const ink = this.ink(direction ^ way);
      if (ink >= 0) counts[ink] = elementAt(counts, ink) + 1;
    }
    const most = Math.max(...counts);
    return most === 0 ? QUIET : counts.indexOf(most);
  }
}
