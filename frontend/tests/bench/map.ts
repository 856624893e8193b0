// The browser's half of tests/bench/dashboard.py: map.ts MEASUREMENT..., with WEFT_SERVER and
// WEFT_TOKEN_FILE set. It prints the figures as JSON.
import { readFileSync } from "node:fs";
import type { Browser, Page } from "playwright-core";
import type { Status } from "../../src/api/types";
import { launchChromium } from "../browser/chromium";

const SERVER = process.env.WEFT_SERVER ?? "";
const TOKEN = readFileSync(process.env.WEFT_TOKEN_FILE ?? "", "utf8").trim();
const DRAWN = "canvas[data-sweep]:not([data-sweep=null])";
const PAN_MS = 2000;

/** A new window spends over a second of CPU on Chromium's own address bar, before any page. */
async function untilIdle(browser: Browser): Promise<void> {
  const tools = await browser.newBrowserCDPSession();
  const cpuSeconds = async () =>
    (await tools.send("SystemInfo.getProcessInfo")).processInfo.reduce(
      (sum, { cpuTime }) => sum + cpuTime,
      0,
    );
  for (
    let before = -1, now = 0;
    Math.abs(now - before) > 0.03;
    [before, now] = [now, await cpuSeconds()]
  ) {
    await new Promise((resolve) => setTimeout(resolve, 400));
  }
  await tools.detach();
}

/** Signed in, with nothing in its cache. */
async function newPage(browser: Browser): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.request.post(`${SERVER}/api/v1/session`, {
    headers: { Authorization: `Bearer ${TOKEN}` },
  });
  page.setDefaultTimeout(60_000);
  await untilIdle(browser);
  return page;
}

async function lastSweep(page: Page) {
  const reply = await page.request.get(`${SERVER}/api/v1/status`);
  return ((await reply.json()) as Status).fabrics[0]?.last_sweep;
}

async function openMap(browser: Browser): Promise<Page> {
  const page = await newPage(browser);
  await page.goto(`${SERVER}/?page=map`);
  await page.waitForSelector(DRAWN);
  return page;
}

/** Runs in the page: the next sweep that is drawn, and when the frame that shows it is done. */
function nextSweep(selector: string): Promise<{ sweep: number; shown: number; sinceLoad: number }> {
  const sweepNow = () => document.querySelector<HTMLElement>(selector)?.dataset.sweep;
  const before = sweepNow();
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const sweep = sweepNow();
      if (sweep === undefined || sweep === before) return;
      observer.disconnect();
      requestAnimationFrame(() =>
        resolve({
          sweep: Number(sweep),
          shown: Date.now() / 1000,
          sinceLoad: performance.now() / 1000,
        }),
      );
    });
    observer.observe(document, { subtree: true, attributeFilter: ["data-sweep"] });
  });
}

/** Seconds from asking for the page to the map in colour, for each of several loads. */
async function firstDraw(browser: Browser): Promise<number[]> {
  const seconds = [];
  for (let load = 0; load < 5; load++) {
    const page = await newPage(browser);
    await page.addInitScript(`window.drawn = (${nextSweep.toString()})(${JSON.stringify(DRAWN)})`);
    await page.goto(`${SERVER}/?page=map`);
    seconds.push((await page.evaluate<{ sinceLoad: number }>("window.drawn")).sinceLoad);
    await page.close();
  }
  return seconds;
}

/** Frames a second while the map swings 800 pixels each way, at each zoom down to ports. */
async function pan(browser: Browser): Promise<number[]> {
  const page = await openMap(browser);
  const map = page.getByRole("application");
  const rates = [];
  for (let zoom = 0; zoom < 10; zoom++) {
    // About a point in a busy pod: the very middle of the map is a gap between two.
    await map.dispatchEvent("keydown", { key: "0" });
    await map.dispatchEvent("wheel", { deltaY: -200 * (zoom + 1), clientX: 890 });
    rates.push(
      await map.evaluate(async (surface, milliseconds) => {
        const frame = () => new Promise<number>(requestAnimationFrame);
        await frame();
        const start = await frame();
        let [frames, now] = [0, start];
        for (; now - start < milliseconds; now = await frame(), frames++) {
          surface.dispatchEvent(
            new WheelEvent("wheel", { deltaX: frames % 80 < 40 ? 20 : -20, cancelable: true }),
          );
        }
        return (1000 * frames) / (now - start);
      }, PAN_MS),
    );
  }
  await page.close();
  return rates;
}

/** The peer: frames a second of a bare canvas that draws a line for every cable between switches. */
async function barePan(browser: Browser): Promise<number> {
  const page = await newPage(browser);
  // Two ports a link, and in a fat tree of three tiers a third of the links are the hosts'.
  const switchCables = ((await lastSweep(page))?.ports ?? 0) / 3;
  const rate = await page.evaluate(
    async ([milliseconds, cables]) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 1100, height: 450 });
      document.body.replaceChildren(canvas);
      const context = canvas.getContext("2d");
      const frame = () => new Promise<number>(requestAnimationFrame);
      const start = await frame();
      let [frames, now] = [0, start];
      for (; context && now - start < milliseconds; now = await frame(), frames++) {
        context.clearRect(0, 0, 1100, 450);
        for (let cable = 0; cable < cables; cable++) {
          const [x, isUpper] = [(1100 * cable) / cables, cable % 2 === 0];
          context.beginPath();
          context.moveTo(x + frames, 225);
          context.lineTo(isUpper ? (cable * 7) % 1100 : x + (cable % 50), isUpper ? 0 : 450);
          context.stroke();
        }
      }
      return (1000 * frames) / (now - start);
    },
    [PAN_MS, switchCables] as const,
  );
  await page.close();
  return rate;
}

/** The page's objects and buffers after a collection, before and after a run of sweeps. */
async function memory(browser: Browser) {
  const page = await openMap(browser);
  const tools = await page.context().newCDPSession(page);
  async function megabytesAfter(sweeps: number) {
    for (let sweep = 0; sweep < sweeps; sweep++) await page.evaluate(nextSweep, DRAWN);
    await tools.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize, embedderHeapUsedSize } =
      await tools.send("Runtime.getHeapUsage");
    return (usedSize + backingStorageSize + embedderHeapUsedSize) / 1e6;
  }
  const sweeps = 30;
  const before = await megabytesAfter(10);
  const started = Date.now();
  const after = await megabytesAfter(sweeps);
  await page.close();
  return { before, after, sweeps, seconds: (Date.now() - started) / 1000 };
}

/** Seconds from each sweep's end to its frame. */
async function delay(browser: Browser): Promise<number[]> {
  const page = await openMap(browser);
  const delays = [];
  while (delays.length < 15) {
    const { sweep, shown } = await page.evaluate(nextSweep, DRAWN);
    const latest = await lastSweep(page);
    // If a later sweep is already in, this one's length is unknown, and counts as nothing.
    delays.push(
      shown - sweep - (latest && Math.abs(latest.at - sweep) < 0.01 ? latest.seconds : 0),
    );
  }
  await page.close();
  return delays;
}

const MEASUREMENTS = { firstDraw, pan, barePan, memory, delay };

const browser = await launchChromium(["--disable-gpu"]);
const figures: Record<string, unknown> = { chromium: browser.version() };
for (const name of process.argv.slice(2) as (keyof typeof MEASUREMENTS)[]) {
  figures[name] = await MEASUREMENTS[name](browser);
}
await browser.close();
console.log(JSON.stringify(figures));
