import { expect, it } from "vitest";
import { assignHues, HUES } from "../../src/domain/colouring";
import { gridOf, shadeOf, windowAround } from "../../src/domain/heatMap";
import { railPairs } from "../../src/domain/rails";
import { spotlightOn } from "../../src/domain/spotlight";
import { directionOf, fabricOf, upTo } from "./fabrics";

it("lights every rail of a job's hosts, however spelt, and its ports that are still up", () => {
  const fabric = fabricOf([
    ["N1.ib a", "leaf"],
    ["n1 b", "leaf"],
    ["n10 a", "leaf"],
  ]);
  const used = directionOf(fabric, "leaf", "n1 b");
  const ports = [fabric.port(used), { guid: "0x00000000000000ff", port: 1 }];
  const { nodes, directions } = spotlightOn(fabric, "job", ["n1.example.org"], ports);
  expect([...nodes].map((node) => fabric.label(node))).toEqual(["N1.ib a", "n1 b"]);
  expect([...directions]).toEqual([used]);
});

it("pairs two hosts' rails by name, as far as both have them", () => {
  const fabric = fabricOf(["n1 b", "n1 a", "n1 c", "n2 a", "n2 b"].map((name) => [name, "leaf"]));
  const names = railPairs(fabric, "n1", "n2").map((pair) =>
    pair.map(({ guid }) => fabric.labelOf(guid)),
  );
  expect(names).toEqual([
    ["n1 a", "n2 a"],
    ["n1 b", "n2 b"],
  ]);
  expect(railPairs(fabric, "n1", "n3")).toEqual([]);
});

it("lets a job keep its colour while others come and go", () => {
  const first = assignHues(["a", "b", "c"], new Map());
  expect(Object.fromEntries(assignHues(["d", "c", "b"], first))).toEqual({ b: 1, c: 2, d: 0 });
  expect(assignHues(upTo(20).map(String), first).size).toBe(HUES);
});

it("sums a matrix's kinds, and keeps a row for ranks that sent nothing", () => {
  const grid = gridOf(
    [
      { from: 0, to: 8, bytes: 1 },
      { from: 0, to: 8, bytes: 99 },
      { from: 8, to: 0, bytes: 1e4 },
    ],
    4,
  );
  expect(grid.names).toEqual([0, 4, 8]);
  expect([...grid.bytes]).toEqual([0, 0, 100, 0, 0, 0, 1e4, 0, 0]);
  expect([100, 1e3, 1e4].map((bytes) => shadeOf(grid, bytes))).toEqual([0, expect.closeTo(0.5), 1]);
  expect(gridOf([{ from: "n10", to: "n2", bytes: 1 }], 1).names).toEqual(["n2", "n10"]);
});

it("keeps a heat map's window inside it", () => {
  expect(windowAround(1, 63, 16, 64)).toEqual({ left: 0, top: 48, size: 16 });
  expect(windowAround(5, 5, 1000, 64)).toEqual({ left: 0, top: 0, size: 64 });
  expect(windowAround(0, 0, 0.5, 1)).toEqual({ left: 0, top: 0, size: 1 });
});
