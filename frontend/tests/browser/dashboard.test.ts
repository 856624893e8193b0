import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, assert, beforeAll, beforeEach, expect, it, vi } from "vitest";
import type { Footprint, Incident, Job, MpiProfile, Port, Topology } from "../../src/api/types";
import { keepRight, pointOn } from "../../src/domain/curve";
import { Fabric, linkOf, reverse, type Direction } from "../../src/domain/fabric";
import { hitTest } from "../../src/domain/hitTest";
import { launchChromium } from "./chromium";
import { Demo } from "./demo";
import { mapCanvas, Picture, sceneOn, themeColour } from "./picture";

const PATIENCE = { timeout: 60_000, interval: 250 };

const demo = new Demo();
let browser: Browser | undefined;
let fabric: Fabric;
let page: Page;
let problems: string[];

beforeAll(async () => {
  await demo.start();
  fabric = new Fabric(
    "demo",
    await vi.waitFor(() => demo.get<Topology>("fabrics/demo/topology"), PATIENCE),
  );
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await demo.stop();
});

beforeEach(async () => {
  assert(browser);
  page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: "dark" });
  page.setDefaultTimeout(PATIENCE.timeout);
  problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => request.url().startsWith(demo.url) || problems.push(`Fetched ${request.url()}`),
  );
});

afterEach(async () => {
  await page.close();
  expect(problems).toEqual([]);
});

async function openSignedIn(search = ""): Promise<void> {
  await page.goto(`${demo.url}${search}#token=${demo.token}`);
  await page.getByText("Live", { exact: true }).waitFor();
}

function portOf(direction: Direction): Promise<Port> {
  const { guid, port } = fabric.port(direction);
  return demo.get(`fabrics/demo/ports/${guid}/${port}`);
}

/** The most stalled direction that several jobs share. */
function findCongestion(): Promise<Direction> {
  return vi.waitFor(async () => {
    const { stall } = await demo.get<{ stall: (number | null)[] }>("fabrics/demo/load");
    const stalled = [...stall.keys()].filter((direction) => (stall[direction] ?? 0) > 0.05);
    for (const direction of stalled.sort((a, b) => (stall[b] ?? 0) - (stall[a] ?? 0))) {
      if ((await portOf(direction)).jobs.length > 1) return direction;
    }
    throw new Error("No stalled link carries two jobs");
  }, PATIENCE);
}

function paneOf(direction: Direction) {
  const name = `${fabric.senderName(direction)} to ${fabric.senderName(reverse(direction))}`;
  return page.getByRole("region", { name, exact: true });
}

it("draws the map, hides the token, and keeps redrawing", async () => {
  await openSignedIn();
  expect(page.url()).toBe(demo.url);

  const { layout } = await sceneOn(page, fabric);
  expect([layout.tiers, layout.boxes.length, layout.cells.length]).toEqual([2, 36, 288]);
  const hottest = await themeColour(page, "utilization-6");
  await expect
    .poll(async () => (await Picture.of(mapCanvas(page))).count(hottest))
    .toBeGreaterThan(50);

  await page.evaluate(() => document.fonts.ready);
  // Twice, so that one late drawing of the first sweep cannot pass for updates.
  for (let change = 0; change < 2; change++) {
    const before = await Picture.of(mapCanvas(page));
    await expect
      .poll(async () => (await Picture.of(mapCanvas(page))).rgba.equals(before.rgba))
      .toBe(false);
  }
});

it("shows the jobs and the history of the congested link when it is clicked", async () => {
  const congested = await findCongestion();
  await openSignedIn("?metric=stall");
  const scene = await sceneOn(page, fabric);
  const curve = scene.curve(congested);
  assert(curve);
  // Aim as a user would: at a stretch of the link that no other link crowds.
  const position = Array.from({ length: 199 }, (_, step) => pointOn(curve, (step + 1) / 200)).find(
    (point) => {
      const hit = hitTest(scene, point, (direction) =>
        linkOf(direction) === linkOf(congested) ? 0.05 : 0.3,
      );
      return hit?.kind === "link" && linkOf(hit.direction) === linkOf(congested);
    },
  );
  assert(position);
  await page.getByRole("application").click({ position });

  const pane = paneOf(congested);
  await vi.waitFor(async () => {
    const { jobs } = await portOf(congested);
    const rows = await pane.getByRole("button").allInnerTexts();
    expect(jobs.length).toBeGreaterThan(1);
    expect(rows).toHaveLength(jobs.length);
    jobs.forEach(({ id, share, basis }, row) => {
      expect(rows[row]).toContain(id);
      expect(rows[row]).toContain(basis);
      expect(
        Math.abs(Number(/(\d+)%/.exec(rows[row] ?? "")?.[1]) - 100 * (share ?? NaN)),
      ).toBeLessThan(3);
    });
  }, PATIENCE);
  await pane.getByText("Unexplained").waitFor();

  const chart = pane.getByRole("img", { name: /^History/ }).locator("canvas");
  const stall = await themeColour(page, "stall");
  await expect.poll(async () => (await Picture.of(chart)).count(stall)).toBeGreaterThan(0);

  await page.reload();
  await paneOf(reverse(congested)).waitFor();
  await pane.getByRole("button").first().click();
  await page.getByRole("region", { name: "Job", exact: true }).getByText("Running for").waitFor();
  await page.goBack();
  await pane.waitFor();
});

it("lights a chosen job's hosts and links, and no others", async () => {
  const [culprit] = (await portOf(await findCongestion())).jobs;
  const job = await demo.get<Job>(`jobs/${culprit?.id ?? ""}`);
  await openSignedIn();
  await page.getByRole("searchbox").fill(job.id);
  await page.getByRole("region", { name: "Jobs" }).getByRole("button", { name: job.id }).click();
  const accent = await themeColour(page, "accent");

  await vi.waitFor(async () => {
    const [scene, picture] = [await sceneOn(page, fabric), await Picture.of(mapCanvas(page))];
    const litHosts = scene.layout.cells.filter((cell) => {
      const { x2, y2 } = scene.stub(cell);
      return picture.colourAt({ x: x2 + 5, y: y2 }) === accent;
    });
    expect(litHosts.map(({ node }) => fabric.node(node).host).sort()).toEqual(
      [...job.hosts].sort(),
    );

    // A link is lit if one of its lanes is bright all along, not just where others cross it.
    const isBright = (direction: Direction) => {
      const curve = scene.curve(direction);
      assert(curve);
      return Array.from({ length: 40 }, (_, step) => 0.1 + step / 50).every((t) =>
        [0.5, 1, 1.5].some(
          (offset) => picture.contrastAt(pointOn(keepRight(curve, offset), t)) > 45,
        ),
      );
    };
    const litLinks = [...fabric.links.keys()].filter(
      (link) => isBright(2 * link) || isBright(2 * link + 1),
    );
    const { ports } = await demo.get<Footprint>(`fabrics/demo/jobs/${job.id}`);
    expect(ports.length).toBeGreaterThan(0);
    expect(new Set(litLinks)).toEqual(
      new Set(ports.map((port) => linkOf(fabric.directionFrom(port) ?? -1))),
    );
  }, PATIENCE);

  const { calls } = await demo.get<MpiProfile>(`jobs/${job.id}/mpi`);
  expect(Object.keys(calls)).not.toEqual([]);
  for (const name of Object.keys(calls))
    await page.getByRole("rowheader", { name, exact: true }).waitFor();
});

it("chooses and leaves a link by keyboard", async () => {
  await openSignedIn("?metric=stall");
  const first = page
    .getByRole("region", { name: "Most stalled links" })
    .getByRole("button")
    .first();
  const details = page.getByRole("region", { name: "Link", exact: true });
  await first.press("Enter");
  await details.getByText("Sending").first().waitFor();
  expect(page.url()).toContain("&link=0x");
  await page.keyboard.press("Escape");
  await details.waitFor({ state: "detached" });
});

it("lists a link's own incidents, from either end", async () => {
  const { port, peer, message } = await vi.waitFor(async () => {
    const { incidents } = await demo.get<{ incidents: Incident[] }>("fabrics/demo/health");
    const degraded = incidents.find(({ kind }) => kind === "link_degraded");
    assert(degraded && incidents.length > 1);
    return degraded;
  }, PATIENCE);
  for (const end of [port, peer]) {
    assert(end);
    await openSignedIn(`?link=${end.guid}:${end.port}`);
    const rows = page.getByRole("list", { name: "Open incidents" }).getByRole("listitem");
    await expect.poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining(message)]);
  }
});

it("says that a fabric is imported, and still opens on the live one", async () => {
  demo.import("archive", "tests/fixtures/small.topo");
  await openSignedIn();
  await page.getByRole("combobox").selectOption("archive");
  await page.getByText("Imported", { exact: true }).waitFor();
  await page.getByRole("region", { name: "Imported fabric" }).getByText("no counters").waitFor();
  expect(await page.getByRole("list", { name: "Legend" }).count()).toBe(0);
});

it("asks for the token when signed out", async () => {
  await page.goto(demo.url);
  const form = page.getByRole("form", { name: "Sign in" });
  await form.getByText("admin.token").waitFor();

  await form.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await form.getByText("That token was not accepted.").waitFor();

  await form.getByLabel("Token").fill(demo.token);
  await page.keyboard.press("Enter");
  await page.getByText("Live", { exact: true }).waitFor();

  await page.getByRole("button", { name: "Sign out" }).click();
  await form.waitFor();
  // The browser itself logs each refusal.
  problems = problems.filter((problem) => !problem.includes("status of 401"));
});

// Last, because it ends the demo.
it("says so when the server goes away", async () => {
  await openSignedIn();
  await demo.stop();
  await page.getByText("Reconnecting").waitFor();
  expect(await page.getByRole("alert").first().innerText()).toContain("weftd does not answer");
  await page.goto("about:blank");
  problems = problems.filter((problem) => !/net::ERR_|WebSocket|status of 503/.test(problem));
});
