import { expect, it } from "vitest";
import { assignHues, HUES } from "../../src/domain/colouring";
import { gridOf, shadeOf, windowAround } from "../../src/domain/heatMap";
import { railPairs } from "../../src/domain/rails";
import { spotlightOn, spotlightOnTree } from "../../src/domain/spotlight";
import { directionOf, fabricOf, fatTree, upTo } from "./fabrics";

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

it("joins a tree's stalled links to its root by the full links between them", () => {
  const fabric = fabricOf(fatTree(2, 2, 1));
  const way = (from: string, to: string) => directionOf(fabric, from, to);
  const [stalled, full, root] = [
    way("leaf1", "spine1"),
    way("spine1", "leaf2"),
    way("leaf2", "n2 hca"),
  ];
  const load = Object.assign(new Float64Array(12), { [full]: 1, [way("spine2", "leaf2")]: 1 });
  const tree = spotlightOnTree(fabric, "tree", fabric.port(root), [fabric.port(stalled)], load);
  expect(tree).toMatchObject({ root, directions: new Set([root, stalled, full]) });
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

it("sums a matrix's kinds into the cells of a window", () => {
  const edge = (from: number | string, to: number | string, bytes: number) =>
    ({ from, to, bytes, kind: "p2p", basis: "measured" }) as const;
  const edges = [edge(20, 8, 1), edge(20, 8, 99), edge(28, 0, 1e4)];
  const grid = gridOf({ edges, block: 4, hosts: [] }, { left: 0, top: 20, size: 10 });
  expect([...grid.bytes]).toEqual([0, 0, 100, 0, 0, 0, 1e4, 0, 0]);
  expect([100, 1e3, 1e4].map((bytes) => shadeOf(grid, bytes))).toEqual([0, expect.closeTo(0.5), 1]);

  const byHost = { edges: [edge("n10", "n2", 7)], block: 1, hosts: ["n2", "n10"] };
  expect([...gridOf(byHost, { left: 0, top: 0, size: 2 }).bytes]).toEqual([0, 0, 7, 0]);
});

it("keeps a heat map's window inside it", () => {
  expect(windowAround(1, 63, 16, 64)).toEqual({ left: 0, top: 48, size: 16 });
  expect(windowAround(5, 5, 1000, 64)).toEqual({ left: 0, top: 0, size: 64 });
  expect(windowAround(0, 0, 0.5, 1)).toEqual({ left: 0, top: 0, size: 1 });
});
