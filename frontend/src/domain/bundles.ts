import { elementAt } from "./elementAt";
import { linkOf, type Direction } from "./fabric";
import type { Box, Layout } from "./layout";
import type { Paint } from "./paint";

/** Switches that stand side by side in one tier of one pod. */
export interface Bunch {
  first: Box;
  last: Box;
  /** How many bundles end at it, of one level between one pair of tiers. */
  bundles: number;
}

export interface BundleEnd {
  bunch: Bunch;
  /** From 0, left to right, among the bunch's bundles. */
  slot: number;
}

/** All the cables between two bunches. */
export interface Bundle {
  from: BundleEnd;
  to: BundleEnd;
  /** One for each cable, leaving `from`. */
  directions: Direction[];
}

/** What stands for the cables in view. */
export interface Cabling {
  bundles: Bundle[];
  /** Links that are drawn singly, over any bundle that they are also in. */
  links: number[];
}

interface Span {
  direction: Direction;
  from: Box;
  to: Box;
}

/** Between one pair of tiers, and in view. More would merge into a wall, and draw slowly. */
const MOST_CABLES = 600;
const MOST_BUNDLES = 130;
/** Drawn singly over the bundles. */
const MOST_OUTLIERS = 120;

/** Cuts each tier of each pod into bunches of at most `size` switches, as equal as can be. */
function bunchesOf(boxes: readonly Box[], size: number): Map<Box, Bunch> {
  const rows = new Map<string, Box[]>();
  for (const box of boxes) {
    const key = `${box.group} ${box.tier}`;
    const row = rows.get(key) ?? [];
    rows.set(key, row);
    row.push(box);
  }
  const bunches = new Map<Box, Bunch>();
  for (const row of rows.values()) {
    const length = Math.ceil(row.length / Math.ceil(row.length / size));
    for (let start = 0; start < row.length; start += length) {
      const members = row.slice(start, start + length);
      const [first, last] = [elementAt(members, 0), elementAt(members, members.length - 1)];
      const bunch = { first, last, bundles: 0 };
      for (const box of members) bunches.set(box, bunch);
    }
  }
  return bunches;
}

function bundle(spans: readonly Span[], bunches: Map<Box, Bunch>): Bundle[] {
  const byEnds = new Map<Bunch, Map<Bunch, Bundle>>();
  let found: Bundle | undefined;
  for (const span of spans) {
    const from = bunches.get(span.from);
    const to = bunches.get(span.to);
    if (!from || !to) continue;
    // Neighbouring cables mostly share a bundle.
    if (found?.from.bunch !== from || found.to.bunch !== to) {
      const fan = byEnds.get(from) ?? new Map<Bunch, Bundle>();
      byEnds.set(from, fan);
      found = fan.get(to) ?? {
        from: { bunch: from, slot: 0 },
        to: { bunch: to, slot: 0 },
        directions: [],
      };
      fan.set(to, found);
    }
    found.directions.push(span.direction);
  }

  const place = ({ bunch }: BundleEnd) => bunch.first.centre;
  const bundles = [...byEnds.values()].flatMap((fan) => [...fan.values()]);
  bundles.sort((a, b) => place(a.from) - place(b.from) || place(a.to) - place(b.to));
  for (const { from, to } of bundles) for (const end of [from, to]) end.slot = end.bunch.bundles++;
  return bundles;
}

/** The cables between one pair of tiers, and their bundles at each size of bunch. */
class Gap {
  readonly spans: Span[] = [];
  private readonly levels = new Map<number, Bundle[]>();

  constructor(private readonly boxes: readonly Box[]) {}

  /** The finest that fits, for a view of that fraction of the map. Null where the cables do. */
  levelFor(span: number): Bundle[] | null {
    // Either end may be the one in view, and in a magnified map a cable is also longer.
    if (this.spans.length * Math.min(1, 4 * span) <= MOST_CABLES) return null;
    const share = Math.min(1, 2 * span);
    // From the coarsest, which are also the quickest to make.
    let size = 2 ** Math.ceil(Math.log2(this.boxes.length));
    while (size > 1 && this.level(size / 2).length * share <= MOST_BUNDLES) size /= 2;
    return this.level(size);
  }

  private level(size: number): Bundle[] {
    const level = this.levels.get(size) ?? bundle(this.spans, bunchesOf(this.boxes, size));
    this.levels.set(size, level);
    return level;
  }
}

/** Gathers a layout's cables into bundles, as far as the zoom needs. */
export class Bundler {
  private readonly gaps = new Map<number, Gap>();
  /** By link. */
  private readonly spans: ((Span & { gap: Gap }) | undefined)[];

  constructor(layout: Layout) {
    this.spans = layout.shapes.map((shape, link) => {
      if (shape?.kind !== "cable") return undefined;
      const { box: a } = shape.a;
      const { box: b } = shape.b;
      const isForward = (a.tier - b.tier || a.centre - b.centre) <= 0;
      const from = isForward ? a : b;
      const to = isForward ? b : a;
      const key = from.tier * layout.tiers + to.tier;
      const gap =
        this.gaps.get(key) ??
        new Gap(layout.boxes.filter(({ tier }) => tier === from.tier || tier === to.tier));
      this.gaps.set(key, gap);
      const span = { direction: 2 * link + Number(!isForward), from, to, gap };
      gap.spans.push(span);
      return span;
    });
  }

  /** For the view between two columns. How much is bundled depends on `span` alone, not on panning. */
  cabling(left: number, right: number, span: number, paint: Paint): Cabling {
    const shows = (first: Box, last = first) =>
      last.centre + last.room / 2 >= left && first.centre - first.room / 2 <= right;
    const showsEnd = ({ bunch }: BundleEnd) => shows(bunch.first, bunch.last);
    const cabling: Cabling = { bundles: [], links: [] };
    const bundled = new Set<Gap>();

    for (const gap of this.gaps.values()) {
      const level = gap.levelFor(span);
      if (level) {
        bundled.add(gap);
        cabling.bundles.push(...level.filter(({ from, to }) => showsEnd(from) || showsEnd(to)));
      } else {
        for (const { direction, from, to } of gap.spans) {
          if (shows(from) || shows(to)) cabling.links.push(linkOf(direction));
        }
      }
    }

    for (const link of isSparse(paint) ? paint.lit : outliersOf(cabling.bundles, paint)) {
      const cable = this.spans[link];
      if (cable && bundled.has(cable.gap) && (shows(cable.from) || shows(cable.to)))
        cabling.links.push(link);
    }
    return cabling;
  }
}

/** Each bundle's worst, then each one's second worst, and so on: no part of the map takes them all. */
function outliersOf(bundles: readonly Bundle[], paint: Paint): number[] {
  const chosen: number[] = [];
  let lists = bundles.map(({ directions }) => paint.blend(directions).outliers);
  for (let rank = 0; lists.length > 0 && chosen.length < MOST_OUTLIERS; rank++) {
    lists = lists.filter(({ length }) => length > rank);
    const round = lists.map((list) => elementAt(list, rank));
    chosen.push(...round.sort((a, b) => paint.inkOfLink(b) - paint.inkOfLink(a)));
  }
  return chosen.slice(0, MOST_OUTLIERS);
}

/** A filter has left so few links that each is drawn singly, over bundles without colour. */
export function isSparse(paint: Paint): boolean {
  return paint.isFiltered && paint.lit.length <= MOST_CABLES;
}
