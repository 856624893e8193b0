import { describe, expect, it } from "vitest";
import { bandOf, UNKNOWN_BAND } from "../../src/domain/bands";
import { errorCounts } from "../../src/domain/counters";
import { LiveLoad } from "../../src/domain/liveLoad";
import { rankLinks } from "../../src/domain/ranking";
import { fabricOf } from "./fabrics";

const fabric = fabricOf([["n1 hca", "leaf"]]);

function liveSince(at: number | null, version = fabric.version): LiveLoad {
  const live = new LiveLoad("test");
  live.apply({
    type: "snapshot",
    at,
    topology_version: version,
    utilization: [0, null],
    stall: [0.5, 0],
  });
  return live;
}

function statusAfter(at: number | null, stale: boolean) {
  const sweep = at === null ? null : { at, seconds: 0.1, ports: 2, failed: 0 };
  return { imported: false, stale, last_sweep: sweep };
}

describe("LiveLoad", () => {
  it("applies changes to a snapshot, and keeps unknown apart from zero", () => {
    const live = liveSince(100);
    expect([...live.loadOn(fabric).utilization]).toEqual([0, NaN]);
    live.apply({ type: "changes", at: 101, skips: [1], utilization: [0.9], stall: [null] });
    expect([...live.loadOn(fabric).utilization]).toEqual([0, 0.9]);
    expect([...live.loadOn(fabric).stall]).toEqual([0.5, NaN]);
  });

  it("has no values for another version of the topology", () => {
    expect(liveSince(100, "2").loadOn(fabric).stall).toHaveLength(0);
  });

  it("says how fresh it is", () => {
    const unswept = statusAfter(null, true);
    expect(new LiveLoad("test").freshness(unswept)).toBe("connecting");
    expect(liveSince(null).freshness(unswept)).toBe("unswept");
    expect(liveSince(null).freshness({ ...unswept, imported: true })).toBe("imported");
    const live = liveSince(100);
    expect(live.freshness(statusAfter(100, false))).toBe("live");
    expect(live.freshness(statusAfter(100, true))).toBe("stale");
    live.markDisconnected();
    expect(live.freshness(statusAfter(100, false))).toBe("disconnected");
  });

  it("is live as soon as a sweep arrives, without waiting for the status", () => {
    expect(liveSince(100).freshness(statusAfter(null, true))).toBe("live");
    expect(liveSince(100).freshness(statusAfter(40, true))).toBe("live");
  });
});

it("puts values in bands", () => {
  expect([0, 0.009, 0.01, 0.5, 0.9, 1].map(bandOf)).toEqual([0, 0, 1, 4, 6, 6]);
  expect([null, undefined, NaN].map(bandOf)).toEqual([UNKNOWN_BAND, UNKNOWN_BAND, UNKNOWN_BAND]);
});

it("ranks each active link once, by its hotter direction", () => {
  const load = {
    utilization: Float64Array.of(0.2, 0.6, 0, NaN, 1, 1, NaN, 1),
    stall: Float64Array.of(0.7, 0, 0, NaN, 0, 0, NaN, 0.3),
  };
  expect(rankLinks(load, "utilization", 9)).toEqual([7, 4, 1]);
  expect(rankLinks(load, "utilization", 1)).toEqual([7]);
  expect(rankLinks(load, "stall", 9)).toEqual([0, 7]);
});

it("tells no errors from errors that were not read", () => {
  const traffic = { xmit_bytes: 9, xmit_wait: 9, unicast_rcv_packets: 9 };
  expect(errorCounts({ counters: { ...traffic, link_downed: null }, saturated: [] })).toBeNull();
  expect(errorCounts({ counters: { ...traffic, link_downed: 0 }, saturated: [] })).toEqual([]);
  expect(errorCounts({ counters: { link_downed: 255 }, saturated: ["link_downed"] })).toEqual([
    { name: "link_downed", count: 255, saturated: true },
  ]);
});
