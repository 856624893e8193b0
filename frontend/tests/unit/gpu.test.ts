import { expect, it } from "vitest";
import { colourScale, inBlocks, sumPairs, type Edge } from "../../src/pages/gpu/traffic";

const edge = (
  from: string,
  to: string,
  bytes: number,
  basis: Edge["basis"] = "measured",
): Edge => ({
  from,
  to,
  bytes,
  basis,
  count: 1,
  mechanism: "nccl",
});

it("sums a pair over its bases, and remembers a modelled part", () => {
  const edges = [edge("a", "b", 5, "modelled"), edge("a", "b", 2), edge("b", "a", 1)];
  expect([...sumPairs(edges, "bytes").values()]).toEqual([
    { from: "a", to: "b", value: 7, isModelled: true },
    { from: "b", to: "a", value: 1, isModelled: false },
  ]);
  expect([...sumPairs(edges, "count").values()].map(({ value }) => value)).toEqual([2, 1]);
});

it("merges neighbouring ends of a large matrix, and loses no bytes", () => {
  const names = ["a", "b", "c", "d", "e"];
  const sums = sumPairs([edge("a", "e", 1), edge("c", "d", 2), edge("e", "a", 4)], "bytes");
  const blocks = inBlocks(sums.values(), names, names, 2);
  expect(blocks.senders).toEqual([
    ["a", "b", "c"],
    ["d", "e"],
  ]);
  expect([...blocks.sums.values()].map(({ from, to, value }) => [from, to, value])).toEqual([
    ["a", "d", 3],
    ["d", "a", 4],
  ]);
  expect(inBlocks(sums.values(), ["a", "b", "c"], ["d", "e"], 3).sums.size).toBe(2);
});

it("places a value on either scale", () => {
  expect(colourScale([1, 100, 10_000], "log").fractionOf(100)).toBeCloseTo(0.5);
  expect(colourScale([1, 100, 10_000], "linear").fractionOf(100)).toBeCloseTo(0.01);
  expect(colourScale([0, 0], "log").colourOf(0)).toBeUndefined();
});
