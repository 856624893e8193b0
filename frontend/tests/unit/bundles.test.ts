import { describe, expect, it } from "vitest";
import { bandOf, UNKNOWN_BAND } from "../../src/domain/bands";
import { Bundler } from "../../src/domain/bundles";
import { WHOLE_MAP } from "../../src/domain/camera";
import { errorHeat } from "../../src/domain/colouring";
import { pointOn } from "../../src/domain/curve";
import { elementAt } from "../../src/domain/elementAt";
import { linkOf } from "../../src/domain/fabric";
import { hitTest } from "../../src/domain/hitTest";
import { layOut } from "../../src/domain/layout";
import { Paint, QUIET, type Colours } from "../../src/domain/paint";
import { Scene } from "../../src/domain/scene";
import { directionOf, fabricOf, fatTree, upTo } from "./fabrics";

describe("paint", () => {
  const values = Float64Array.of(0, 0.3, NaN, 0.95);
  const inksOf = (colours: Partial<Colours>) => {
    const paint = new Paint(2, { values, ...colours });
    return [0, 1, 2, 3].map((direction) => paint.ink(direction));
  };

  it("tells idle from unknown", () => {
    expect(inksOf({})).toEqual([QUIET, 3, UNKNOWN_BAND, 6]);
  });

  it("shows only what every filter picks, even if that is idle", () => {
    expect(inksOf({ lit: new Set([0, 1]) })).toEqual([0, 3, QUIET, QUIET]);
    expect(inksOf({ bands: [3, 6] })).toEqual([QUIET, 3, QUIET, 6]);
    expect(inksOf({ lit: new Set([0, 1]), bands: [3, 6] })).toEqual([QUIET, 3, QUIET, QUIET]);
  });

  it("colours by job", () => {
    expect(inksOf({ hues: Int8Array.of(-1, 0, 4, -1) })).toEqual([QUIET, 1, 5, QUIET]);
  });

  it("puts errors in bands by powers of ten", () => {
    expect(
      [
        ...errorHeat(
          new Map([
            [1, 1],
            [3, 250],
          ]),
          values,
        ),
      ].map(bandOf),
    ).toEqual([0, 1, UNKNOWN_BAND, 3]);
  });
});

describe("bundles", () => {
  const fabric = fabricOf(fatTree(64, 32, 2));
  const layout = layOut(fabric);
  const scene = new Scene(layout, { width: 1100, height: 700 }, WHOLE_MAP);
  const bundler = new Bundler(layout);
  const idle = () => new Float64Array(2 * fabric.links.length);
  const cablingOf = (colours: Colours, span = 1) =>
    bundler.cabling(0, span * layout.columns, span, new Paint(fabric.links.length, colours));

  it("puts every cable of a crowded map in one bundle", () => {
    const { bundles, links } = cablingOf({ values: idle() });
    const members = bundles.flatMap(({ directions }) => directions.map(linkOf));
    expect([links.length, members.length, new Set(members).size]).toEqual([0, 2048, 2048]);
    expect(bundles.length).toBeLessThan(200);
  });

  it("comes apart into single links as the map is magnified", () => {
    const { bundles, links } = cablingOf({ values: idle() }, scene.leastSpan);
    expect(bundles).toEqual([]);
    expect(links).toContain(linkOf(directionOf(fabric, "leaf1", "spine32")));
  });

  it("hides neither one hot link nor one unknown one", () => {
    const [hot, unknown] = [
      directionOf(fabric, "spine9", "leaf40"),
      directionOf(fabric, "leaf2", "spine3"),
    ];
    const values = Object.assign(idle(), { [hot]: 0.9, [unknown]: NaN });
    expect(cablingOf({ values }).links).toEqual([linkOf(hot), linkOf(unknown)]);
  });

  it("does not let hot links in one place crowd out one elsewhere", () => {
    const values = idle();
    for (const leaf of upTo(32)) {
      for (const spine of [1, 5, 9, 13, 17, 21])
        values[directionOf(fabric, `leaf${leaf}`, `spine${spine}`)] = leaf % 4 ? 0 : 1;
      for (const spine of [2, 6, 10, 14, 18, 22, 26, 30])
        values[directionOf(fabric, `leaf${leaf}`, `spine${spine}`)] = leaf % 4 === 0 ? 0 : 1;
    }
    const lone = directionOf(fabric, "leaf64", "spine32");
    values[lone] = 0.5;
    const { links } = cablingOf({ values });
    expect(links.length).toBeLessThan(values.filter(Boolean).length);
    expect(links).toContain(linkOf(lone));
  });

  it("draws a route singly, idle or not", () => {
    const route = [directionOf(fabric, "leaf1", "spine2"), directionOf(fabric, "spine2", "leaf60")];
    expect(cablingOf({ values: idle(), lit: new Set(route) }).links).toEqual(route.map(linkOf));
  });

  it("can be pointed at", () => {
    const cabling = cablingOf({ values: idle() });
    const bundle = elementAt(cabling.bundles, 0);
    expect(hitTest(scene, pointOn(scene.bundleCurve(bundle), 0.5), () => 0, cabling)).toEqual({
      kind: "bundle",
      bundle,
    });
  });
});
