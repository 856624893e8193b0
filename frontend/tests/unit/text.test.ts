import { expect, it } from "vitest";
import {
  formatBytes,
  formatDuration,
  formatPercent,
  formatRate,
  formatSeconds,
  UNKNOWN,
} from "../../src/domain/format";
import { compressHosts, endingsOf, hostKey, labelsOf } from "../../src/domain/names";
import { formatView, parseView, type View } from "../../src/domain/view";
import { topologyOf } from "./fabrics";

it("writes unknown, zero and a trace differently", () => {
  expect([null, NaN, 0, 0.001, 0.996].map(formatPercent)).toEqual([
    UNKNOWN,
    UNKNOWN,
    "0%",
    "<1%",
    "100%",
  ]);
});

it("writes quantities in readable units", () => {
  expect([null, 0, 999, 999_600, 1.234e12].map(formatBytes)).toEqual([
    UNKNOWN,
    "0 B",
    "999 B",
    "1 MB",
    "1.23 TB",
  ]);
  expect(formatRate(25e9)).toBe("200 Gb/s");
  expect([-1, 59.9, 60, 3720, 90_000].map(formatDuration)).toEqual([
    "0 s",
    "59 s",
    "1 min",
    "1 h 2 min",
    "1 d 1 h",
  ]);
  expect([0, 2e-6, 0.0123, 0.9999, 7200].map(formatSeconds)).toEqual([
    "0 s",
    "2 µs",
    "12.3 ms",
    "1 s",
    "2 h 0 min",
  ]);
});

it("compresses hosts as Slurm does", () => {
  expect(compressHosts(["n10", "n08", "login", "n09", "n15", "gpu1", "n09"])).toBe(
    "gpu1, n[08-10,15], login",
  );
  expect(compressHosts(["n9", "n10", "n011"])).toBe("n[9-10,011]");
  expect(compressHosts([])).toBe("");
});

it("does not take an address for a name with a domain", () => {
  expect(["N1.Example.org", "10.0.0.7"].map(hostKey)).toEqual(["n1", "10.0.0.7"]);
});

it("shortens a name from its start, by whole words", () => {
  expect(endingsOf("A09-IBLEAF-04-08")).toEqual([
    "A09-IBLEAF-04-08",
    "IBLEAF-04-08",
    "04-08",
    "08",
  ]);
  expect(endingsOf("12800-180 L101")).toEqual(["12800-180 L101", "L101", "101"]);
  expect(endingsOf("leaf07")).toEqual(["leaf07", "07"]);
  expect(endingsOf("gateway")).toEqual(["gateway"]);
});

it("drops firmware's boilerplate from names", () => {
  const names = [
    "SwitchX -  Mellanox Technologies",
    "Mellanox Technologies",
    "QLogic 12800 GUID=0x00066a00e8001310 L101",
  ];
  expect(labelsOf(topologyOf([], names).nodes)).toEqual([
    "SwitchX",
    "Mellanox Technologies",
    "QLogic 12800 L101",
  ]);
});

it("unwraps switches' names and tells twins apart", () => {
  const { nodes } = topologyOf(
    [],
    ["MF0;leaf1:MQM8700/U1", "MF0;big:CS7500/L03/U1", "twin", "MF0;twin:SX6036/U1"],
  );
  expect(labelsOf(nodes)).toEqual(["leaf1", "big/L03", "twin 000003", "twin 000004"]);
});

it("restores a view from its address", () => {
  const view: View = {
    ...parseView(""),
    page: "map",
    range: { from: 10, to: 20 },
    at: 15,
    bands: [0, 6],
    zoom: { left: 0.25, span: 0.5 },
    fabric: "a&b=c",
    cells: { left: 4, top: 0, size: 16 },
    order: {
      "top-jobs": { by: "ran-for", descending: true },
      events: { by: "kind", descending: false },
    },
    metric: "stall",
    job: { id: "7_1+0 #", cluster: "", attempt: 2 },
    link: { guid: "0xfc6a1c0300b00030", port: 7 },
  };
  expect(parseView(formatView(view))).toEqual(view);
});

it("falls back to the default view for what it cannot read", () => {
  expect(
    formatView(
      parseView(
        "?page=x&metric=x&link=0x1:y&job=&attempt=z&fabric=&from=9&to=1&zoom=2,2&cells=1,1,0&order=x",
      ),
    ),
  ).toBe("");
});
