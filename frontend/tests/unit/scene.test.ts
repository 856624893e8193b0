import { assert, describe, expect, it } from "vitest";
import { pan, reveal, WHOLE_MAP, zoom } from "../../src/domain/camera";
import { keepRight, pointOn, reversed } from "../../src/domain/curve";
import { elementAt } from "../../src/domain/elementAt";
import { hitTest } from "../../src/domain/hitTest";
import { layOut } from "../../src/domain/layout";
import { GUTTER, Scene } from "../../src/domain/scene";
import { directionOf, fabricOf, fatTree } from "./fabrics";

const SIZE = { width: 1100, height: 700 };

describe("camera", () => {
  const layout = layOut(fabricOf(fatTree(24, 12, 12)));
  const whole = new Scene(layout, SIZE, WHOLE_MAP);

  it("zooms about the pointer", () => {
    const box = elementAt(layout.boxes, 5);
    const before = whole.boxRect(box);
    const pointer = before.x + before.width / 2;
    const after = new Scene(
      layout,
      SIZE,
      zoom(WHOLE_MAP, 3, whole.viewFraction(pointer), whole.leastSpan),
    ).boxRect(box);
    expect(after.x + after.width / 2).toBeCloseTo(pointer);
    expect(after.width).toBeGreaterThan(2.9 * before.width);
  });

  it("stops at the map's edges, at the whole map, and where port numbers have room", () => {
    const close = zoom(WHOLE_MAP, 1e6, 0.5, whole.leastSpan);
    const leaf = new Scene(layout, SIZE, close).boxRect(elementAt(layout.boxes, 0));
    expect(leaf.width / 12).toBeCloseTo(20, 0);
    expect(pan(close, -1e3).left).toBe(0);
    expect(pan(close, 1e3).left).toBe(1 - close.span);
    expect(zoom(close, 1e-6, 0.2, whole.leastSpan)).toEqual(WHOLE_MAP);
  });

  it("reveals a slice by moving as little as it can", () => {
    const camera = { left: 0, span: 0.25 };
    expect(reveal(camera, 0.1, 0.2)).toBe(camera);
    expect(reveal(camera, 0.9, 1)).toEqual({ left: 0.75, span: 0.25 });
    expect(reveal(camera, 0, 1)).toEqual(WHOLE_MAP);
  });
});

describe("hitTest", () => {
  const fabric = fabricOf(fatTree(2, 2, 2));
  const scene = new Scene(layOut(fabric), SIZE, WHOLE_MAP);
  const middleOf = (from: string, to: string) => {
    const curve = scene.curve(directionOf(fabric, from, to));
    assert(curve);
    return pointOn(curve, 0.5);
  };

  it("picks the hotter of two links that cross, in its hotter direction", () => {
    const curve = scene.curve(directionOf(fabric, "leaf1", "spine2"));
    assert(curve);
    // The two diagonals mirror each other about the middle of the map.
    const crossing = pointOn(curve, ((SIZE.width + GUTTER) / 2 - curve.x1) / (curve.x2 - curve.x1));
    for (const hot of [
      directionOf(fabric, "spine1", "leaf2"),
      directionOf(fabric, "leaf1", "spine2"),
    ]) {
      expect(hitTest(scene, crossing, (direction) => Number(direction === hot))).toEqual({
        kind: "link",
        direction: hot,
      });
    }
  });

  it("takes a host's whole row for its link", () => {
    const { x, y } = middleOf("n3 hca", "leaf2");
    expect(hitTest(scene, { x: x + 80, y: y + 5 }, () => 0)).toEqual({
      kind: "link",
      direction: directionOf(fabric, "leaf2", "n3 hca"),
    });
  });

  it("finds nothing in empty space", () => {
    const { x, y } = middleOf("leaf1", "spine1");
    expect(hitTest(scene, { x: x - 20, y }, () => 1)).toBeNull();
  });

  it("runs each curve from its sender to its receiver", () => {
    const [up, toHost] = [
      directionOf(fabric, "leaf1", "spine1"),
      directionOf(fabric, "leaf1", "n1 hca"),
    ].map((d) => scene.curve(d));
    assert(up && toHost);
    expect(up.y2).toBeLessThan(up.y1);
    expect(toHost.x2).toBeGreaterThan(toHost.x1);
  });
});

it.each([0, 30])("puts a link's two directions on either side of it (lift %d)", (lift) => {
  const rightward = { x1: 0, y1: 50, x2: 100, y2: 50, lift };
  expect(pointOn(keepRight(rightward, 2), 0.5)).toEqual({ x: 50, y: 52 - lift });
  expect(pointOn(keepRight(reversed(rightward), 2), 0.5)).toEqual({ x: 50, y: 48 - lift });
});

it("draws the same picture with an overscan, and more of the fabric around it", () => {
  const fabric = fabricOf(fatTree(24, 4, 4));
  const layout = layOut(fabric);
  const [size, camera] = [
    { width: 900, height: 600 },
    { left: 0.4, span: 0.2 },
  ];
  const [plain, wide] = [new Scene(layout, size, camera), new Scene(layout, size, camera, 300)];
  for (const link of fabric.links.keys()) {
    const [seen, sheet] = [plain.curve(2 * link), wide.curve(2 * link)];
    assert(seen && sheet);
    expect([sheet.x1 - seen.x1, sheet.x2 - seen.x2].map(Math.round)).toEqual([300, 300]);
  }
  expect(wide.cellsInView().length).toBeGreaterThan(plain.cellsInView().length);
});
