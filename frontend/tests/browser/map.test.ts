import { assert, expect, it } from "vitest";
import type { Footprint, Incident, Job, Port, PortId } from "../../src/api/types";
import { keepRight, pointOn } from "../../src/domain/curve";
import { linkOf, portKey, reverse, type Direction } from "../../src/domain/fabric";
import { hitTest } from "../../src/domain/hitTest";
import { railsOf } from "../../src/domain/rails";
import { mapCanvas, Picture, sceneOn, themeColour } from "./picture";
import {
  button,
  eventually,
  fabric,
  findIncast,
  get,
  open,
  page,
  region,
  setUpBrowser,
  weft,
} from "./session";

setUpBrowser();

const linksOf = (ports: PortId[]) =>
  new Set(ports.map((port) => linkOf(fabric.directionFrom(port) ?? -1)));
const sweepShown = async () => Number(await mapCanvas(page).getAttribute("data-sweep"));

async function pixelsOf(colour: string): Promise<number> {
  return (await Picture.of(mapCanvas(page))).count(await themeColour(page, colour));
}

function paneOf(direction: Direction) {
  return region(`${fabric.senderName(direction)} to ${fabric.senderName(reverse(direction))}`);
}

/** Read from the pixels. A link is lit if a lane is bright all along, not just where others cross it. */
async function whatIsLit() {
  const [scene, picture] = [await sceneOn(page, fabric), await Picture.of(mapCanvas(page))];
  const accent = await themeColour(page, "accent");
  const cells = scene.layout.cells.filter((cell) => {
    const { x2, y2 } = scene.stub(cell);
    return picture.colourAt({ x: x2 + 4, y: y2 }) === accent;
  });
  const isBright = (direction: Direction) => {
    const curve = scene.curve(direction);
    assert(curve);
    return Array.from({ length: 40 }, (_, step) => 0.1 + step / 50).every((t) =>
      [0.5, 1, 1.5].some((offset) => picture.contrastAt(pointOn(keepRight(curve, offset), t)) > 45),
    );
  };
  return {
    hosts: cells.map(({ node }) => fabric.node(node).host).sort(),
    links: new Set(
      [...fabric.links.keys()].filter((link) => isBright(2 * link) || isBright(2 * link + 1)),
    ),
  };
}

it("draws each sweep, in each colouring, and keeps its zoom in the address", async () => {
  await open("?page=map");
  await expect.poll(() => pixelsOf("utilization-6")).toBeGreaterThan(50);
  const [before, first] = [await Picture.of(mapCanvas(page)), await sweepShown()];
  await expect.poll(sweepShown).toBeGreaterThan(first + 1);
  // Two sweeps of steady traffic may fall into the same bands of colour.
  await expect
    .poll(async () => (await Picture.of(mapCanvas(page))).rgba.equals(before.rgba))
    .toBe(false);

  await button("25%").click();
  await expect.poll(() => pixelsOf("utilization-6")).toBe(0);
  expect(await pixelsOf("utilization-3")).toBeGreaterThan(50);

  await button("Job").click();
  await page.getByRole("list", { name: "Legend" }).getByText("cp2k-water").waitFor();
  await expect.poll(() => pixelsOf("hue-0")).toBeGreaterThan(50);

  await button("Errors").click();
  await region("Links with most errors").getByRole("button").first().waitFor();

  await page.getByRole("application").press("+");
  await page.waitForURL(/metric=errors&zoom=0\.22222,0\.55556/);
});

it("shows the jobs and the history of a stalled link when it is clicked", async () => {
  const { victim_ports: ports } = await findIncast();
  const portOf = ({ guid, port }: PortId) => get<Port>(`fabrics/demo/ports/${guid}/${port}`);
  const shared = await eventually(async () => {
    const found = (await Promise.all(ports.map(portOf))).find(
      ({ jobs, name }) => jobs.length > 1 && name.startsWith("leaf"),
    );
    assert(found);
    return found;
  });
  const direction = fabric.directionFrom(shared) ?? -1;
  await open("?page=map&metric=stall");
  await expect.poll(sweepShown).toBeGreaterThan(0);
  const scene = await sceneOn(page, fabric);
  const curve = scene.curve(direction);
  assert(curve);
  // Aim as a user would: at a stretch of the link that no other link crowds.
  const position = Array.from({ length: 199 }, (_, step) => pointOn(curve, (step + 1) / 200)).find(
    (point) => {
      const hit = hitTest(scene, point, (way) => (linkOf(way) === linkOf(direction) ? 0.05 : 0.3));
      return hit?.kind === "link" && linkOf(hit.direction) === linkOf(direction);
    },
  );
  assert(position);
  await page.getByRole("application").click({ position });

  const pane = paneOf(direction);
  await eventually(async () => {
    const { jobs } = await portOf(shared);
    const rows = await pane.getByRole("button").allInnerTexts();
    expect(rows).toHaveLength(jobs.length);
    jobs.forEach(({ id, share, basis }, row) => {
      expect(rows[row]).toContain(id);
      expect(rows[row]).toContain(basis);
      expect(
        Math.abs(Number(/(\d+)%/.exec(rows[row] ?? "")?.[1]) - 100 * (share ?? NaN)),
      ).toBeLessThan(3);
    });
  });
  const stall = await themeColour(page, "stall");
  await expect
    .poll(async () => (await Picture.of(pane.locator("canvas"))).count(stall))
    .toBeGreaterThan(0);

  await page.reload();
  await paneOf(reverse(direction)).waitFor();
  await pane.getByRole("button").first().click();
  await region("Job").getByText("Running for").waitFor();
  await page.goBack();
  await pane.waitFor();
});

it("lights a user's hosts and links, and no others", async () => {
  await findIncast();
  const job = await get<Job>("jobs/48210");
  await open("?page=map");
  await page.getByRole("combobox", { name: "Filter the map" }).fill("astro-sim");
  await page.getByRole("option", { name: "User astro-sim" }).click();
  await region("User").waitFor();
  await eventually(async () => {
    const { ports } = await get<Footprint>("fabrics/demo/jobs/48210");
    expect(ports.length).toBeGreaterThan(0);
    expect(await whatIsLit()).toEqual({ hosts: [...job.hosts].sort(), links: linksOf(ports) });
  });
});

it("shows the route between two hosts", async () => {
  await open("?page=map");
  await button("Route").click();
  await page.getByLabel("From").fill("n002");
  await page.getByLabel("To", { exact: true }).fill("nowhere");
  await button("Show").click();
  await page.getByText("No host “nowhere” has a link up").waitFor();
  await page.getByLabel("To", { exact: true }).fill("n280");
  await button("Show").click();

  const [from, to] = ["n002", "n280"].map(
    (host) => fabric.port(railsOf(fabric, host)[0] ?? -1).guid,
  );
  const { hops } = await eventually(() =>
    get<{ hops: PortId[] }>(`fabrics/demo/route?from=${from}&to=${to}`),
  );
  await expect.poll(whatIsLit).toEqual({ hosts: ["n002", "n280"], links: linksOf(hops) });
  expect(await region("Lit links").getByRole("button").first().innerText()).toMatch(/^n002/);
});

it("replays the past, and comes back", async () => {
  const { root } = await findIncast();
  await open(`?page=map&metric=stall&tree=${portKey(root)}`);
  await region("Caused by").getByText("ckpt-flush").waitFor();
  await expect.poll(() => pixelsOf("error")).toBeGreaterThan(200);

  const slider = page.getByRole("slider");
  const past = Math.floor(await sweepShown());
  await expect.poll(sweepShown).toBeGreaterThan(past + 4);
  await slider.fill(String(past));
  await page.waitForURL(new RegExp(`at=${past}$`));
  const { at } = await get<{ at: number }>(`fabrics/demo/load?at=${past}`);
  await expect.poll(sweepShown).toBe(at);

  await button("Replay this period").click();
  await expect.poll(sweepShown).toBeGreaterThan(at);
  await button("Back to live").click();
  await expect.poll(sweepShown).toBeGreaterThan(past + 5);
  expect(page.url()).not.toContain("at=");
});

it("chooses and leaves a link by keyboard, and lists its incidents", async () => {
  const { peer, message } = await eventually(async () => {
    const { incidents } = await get<{ incidents: Incident[] }>("fabrics/demo/health");
    const degraded = incidents.find(({ kind }) => kind === "link_degraded");
    assert(degraded);
    return degraded;
  });
  assert(peer);
  await open(`?metric=stall&link=${portKey(peer)}`);
  await page.getByRole("list", { name: "Open incidents" }).getByText(message).waitFor();
  await page.keyboard.press("Escape");
  await region("Link").waitFor({ state: "detached" });
  await region("Most stalled links").getByRole("button").first().press("Enter");
  await region("Link").getByText("Sending").first().waitFor();
});

it("says that a fabric is imported, and still opens on the live one", async () => {
  weft(["import", "--fabric", "archive", "tests/fixtures/small.topo"]);
  await open("?page=map");
  await page.getByRole("combobox", { name: "Fabric" }).selectOption("archive");
  await page.getByText("Imported", { exact: true }).waitFor();
  await region("Imported fabric").getByText("no counters").waitFor();
  expect(await page.getByRole("list", { name: "Legend" }).count()).toBe(0);
});
