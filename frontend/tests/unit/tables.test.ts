import { expect, it } from "vitest";
import { lifeOf } from "../../src/domain/jobs";
import { align, stack } from "../../src/domain/series";
import { sortRows, toCsv } from "../../src/domain/table";
import { HOUR, replayPeriod, zoomedOut } from "../../src/domain/timeRange";

it("sorts names as people do, and unknown last either way", () => {
  expect(sortRows(["n10", null, "n2"], (row) => row, false)).toEqual(["n2", "n10", null]);
  expect(sortRows([NaN, 0, null, 5], (row) => row, true)).toEqual([5, 0, NaN, null]);
});

it("writes CSV that neither a spreadsheet nor a terminal obeys", () => {
  expect(toCsv([["=cmd()", " +1", "@a", "-x", -1, null, 0]])).toBe(
    "'=cmd(),' +1,'@a,'-x,-1,,0\r\n",
  );
  expect(toCsv([['a,"b"', "\x1b[2J\n", "\u202eab"]])).toBe('"a,""b""",\\x1b[2J\\x0a,\\u202eab\r\n');
});

it("stacks series, leaving a gap only where none is known", () => {
  const { times, columns } = align([
    [
      [1, 1],
      [2, null],
      [3, null],
    ],
    [
      [2, 5],
      [3, null],
    ],
  ]);
  expect(times).toEqual([1, 2, 3]);
  expect(stack(columns)).toEqual([
    [1, 0, null],
    [1, 5, null],
  ]);
});

it("zooms out, but not into the future", () => {
  expect(zoomedOut({ from: 100, to: 110 }, 1000)).toEqual({ from: 90, to: 120 });
  expect(zoomedOut({ from: 100, to: 110 }, 112)).toEqual({ from: 82, to: 112 });
});

it("spans the slider over what is kept, and over a moment that a link names", () => {
  const now = 100 * HOUR;
  expect(replayPeriod({ last: HOUR }, null, now, now - 61)).toEqual({ from: now - 60, to: now });
  expect(replayPeriod({ last: HOUR }, 5 * HOUR, now, 0)).toEqual({
    from: 4.5 * HOUR,
    to: 5.5 * HOUR,
  });
});

it("covers a job's life", () => {
  expect(lifeOf({ start: 10.5, end: 99.5 }, 500)).toEqual({ from: 10, to: 100 });
  expect(lifeOf({ start: 0, end: null }, 130)).toEqual({ last: 180 });
});
