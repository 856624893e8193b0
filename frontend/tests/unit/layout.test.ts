import { describe, expect, it } from "vitest";
import { WHOLE_MAP } from "../../src/domain/camera";
import { pointOn } from "../../src/domain/curve";
import { Fabric, linkOf } from "../../src/domain/fabric";
import { hitTest } from "../../src/domain/hitTest";
import { layOut } from "../../src/domain/layout";
import { GUTTER, Scene } from "../../src/domain/scene";
import { fabricOf, fatTree, topologyOf, upTo, type Cable } from "./fabrics";

/** The names in each tier, left to right, from the leaves up. */
function tiersOf(fabric: Fabric): string[] {
  const { boxes, tiers } = layOut(fabric);
  boxes.sort((a, b) => a.centre - b.centre);
  return upTo(tiers).map((tier) =>
    boxes
      .filter((box) => box.tier === tier - 1)
      .map((box) => fabric.label(box.node))
      .join(" "),
  );
}

function pod(name: string): Cable[] {
  return [...fatTree(2, 2, 2, name), [`${name}spine1`, "core1"], [`${name}spine2`, "core2"]];
}

describe("tiers", () => {
  it("stacks pods under their cores", () => {
    expect(tiersOf(fabricOf([...pod("b"), ...pod("a")]))).toEqual([
      "aleaf1 aleaf2 bleaf1 bleaf2",
      "aspine1 aspine2 bspine1 bspine2",
      "core1 core2",
    ]);
  });

  it("keeps a pod's leaves together even where their names interleave", () => {
    const cables = upTo(4).flatMap((leaf): Cable[] => [
      [`n${leaf} hca`, `leaf${leaf}`],
      [`leaf${leaf}`, `spine${leaf % 2}`],
    ]);
    expect(tiersOf(fabricOf([...cables, ["spine0", "core"], ["spine1", "core"]]))[0]).toBe(
      "leaf1 leaf3 leaf2 leaf4",
    );
  });

  it("hangs the storage host of a spine beside the leaves' hosts", () => {
    const fabric = fabricOf([...fatTree(3, 2, 4), ["store hca", "spine1"]]);
    expect(tiersOf(fabric)).toEqual(["leaf1 leaf2 leaf3", "spine1 spine2"]);
    expect(layOut(fabric).cells).toHaveLength(13);
  });

  it("stands a router above its switch, and switchless adapters among the leaves", () => {
    const fabric = fabricOf([...fatTree(2, 1, 1), ["router", "leaf2"], ["x hca", "y hca"]]);
    expect(tiersOf(fabric)).toEqual(["leaf1 leaf2 x hca y hca", "router spine1"]);
  });

  it("keeps a director's chips together, whatever their names and pods", () => {
    const topology = topologyOf([...pod("a"), ...pod("b"), ...pod("c")]);
    const chips = topology.nodes.filter(({ name }) => ["aspine1", "cspine2"].includes(name));
    for (const chip of chips) chip.chassis = "0xd";
    topology.chassis = [{ guid: "0xd", name: "director", nodes: chips.map(({ guid }) => guid) }];
    expect(tiersOf(new Fabric("test", topology))[1]).toContain("aspine1 cspine2");
  });
});

describe("hosts", () => {
  it("hangs each rail of a host under its own leaf", () => {
    const fabric = fabricOf([
      ["n1 a", "leaf1"],
      ["n1 b", "leaf2"],
      ["n2 a", "leaf1"],
    ]);
    const { cells } = layOut(fabric);
    expect(cells.map(({ node, left, row }) => [fabric.label(node), left, row])).toEqual([
      ["n1 a", 0, 0],
      ["n2 a", 0, 1],
      ["n1 b", 1, 0],
    ]);
    expect(fabric.rails(0).map((node) => fabric.label(node))).toEqual(["n1 a", "n1 b"]);
  });

  it("wraps a director's hosts into stacks that its box spans", () => {
    const { rows, stacks, boxes } = layOut(fabricOf(fatTree(1, 0, 300)));
    expect(rows).toBeLessThanOrEqual(16);
    expect(stacks.reduce((sum, stack) => sum + stack.rows, 0)).toBe(300);
    expect(boxes[0]?.room).toBe(stacks.length);
  });
});

it("does not depend on the order of nodes and links", () => {
  const topology = topologyOf([
    ...pod("a"),
    ...pod("b"),
    ["aleaf1", "aspine1"],
    ["aleaf1", "aleaf1"],
  ]);
  const curves = (fabric: Fabric) => {
    const scene = new Scene(layOut(fabric), { width: 1000, height: 600 }, WHOLE_MAP);
    return topology.links.map(({ a }) => scene.curve(fabric.directionFrom(a) ?? NaN));
  };
  const shuffled = {
    ...topology,
    nodes: [...topology.nodes].reverse(),
    links: [...topology.links].reverse().map((link) => ({ ...link, a: link.b, b: link.a })),
  };
  expect(curves(new Fabric("test", shuffled))).toEqual(curves(new Fabric("test", topology)));
});

const ODD_FABRICS: Record<string, Fabric> = {
  "parallel cables": fabricOf([...fatTree(2, 1, 2), ["leaf1", "spine1"], ["spine1", "leaf1"]]),
  "a switch cabled to itself": fabricOf([
    ...fatTree(1, 0, 2),
    ["leaf1", "leaf1"],
    ["leaf1", "leaf1"],
  ]),
  "a ring of leaves": fabricOf([
    ...fatTree(3, 0, 1),
    ["leaf1", "leaf2"],
    ["leaf2", "leaf3"],
    ["leaf3", "leaf1"],
  ]),
  "a router between two leaves": fabricOf([
    ...fatTree(2, 0, 1),
    ["router", "leaf1"],
    ["router", "leaf2"],
  ]),
  "switches without hosts": fabricOf(fatTree(2, 2, 0)),
  "two islands": fabricOf([...fatTree(2, 1, 1, "a"), ...fatTree(1, 0, 1, "b")]),
  "a dual-port adapter": fabricOf([
    ...fatTree(2, 1, 1),
    ["store hca", "leaf1"],
    ["store hca", "leaf2"],
  ]),
  "adapters back to back": fabricOf([
    ["n1 hca", "n2 hca"],
    ["n1 hca", "n2 hca"],
  ]),
  "a lone adapter": fabricOf([], ["n1 hca"]),
};

describe.each(Object.entries(ODD_FABRICS))("%s", (_, fabric) => {
  const layout = layOut(fabric);
  const scene = new Scene(layout, { width: 1000, height: 600 }, WHOLE_MAP);

  it("shows every node, in view and under nothing else", () => {
    expect(new Set([...layout.boxes, ...layout.cells].map(({ node }) => node)).size).toBe(
      fabric.nodes.length,
    );
    for (const box of layout.boxes) {
      const { x, y, width, height } = scene.boxRect(box);
      expect(x >= GUTTER && x + width <= 1000 && y >= 0 && y + height <= 600).toBe(true);
      expect(hitTest(scene, { x: x + width / 2, y: y + height / 2 }, () => 0)).toEqual({
        kind: "box",
        node: box.node,
      });
    }
  });

  it("lets every link be clicked somewhere", () => {
    const clickable = [...fabric.links.keys()].filter((link) => {
      const curve = scene.curve(2 * link);
      return upTo(9).some((tenth) => {
        const hit = curve && hitTest(scene, pointOn(curve, tenth / 10), () => 0);
        return hit?.kind === "link" && linkOf(hit.direction) === link;
      });
    });
    expect(clickable).toEqual([...fabric.links.keys()]);
  });
});

it("does not draw the aggregation node inside a switch", () => {
  const fabric = fabricOf([...fatTree(2, 1, 1), ["sharp", "spine1"]]);
  expect(tiersOf(fabric)).toEqual(["leaf1 leaf2", "spine1"]);
  expect(layOut(fabric).shapes.at(-1)).toBeNull();
});
