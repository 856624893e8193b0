import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, assert, beforeAll, beforeEach, expect, inject, vi } from "vitest";
import type { ReplyOf } from "../../src/api/client";
import type { Topology, Tree } from "../../src/api/types";
import { Fabric } from "../../src/domain/fabric";
import { launchChromium } from "./chromium";
import { programPath, REPOSITORY } from "./demo";

const PATIENCE = { timeout: 60_000, interval: 250 };

export const demo = inject("demo");
/** A new one for each test. */
export let page: Page;
export let fabric: Fabric;
let browser: Browser;
let problems: string[];
let excuses: RegExp[];

const tokenFile = (role: string) => join(demo.state, "weftd", `${role}.token`);
export const tokenOf = (role: "admin" | "viewer"): string =>
  readFileSync(tokenFile(role), "utf8").trim();

export const eventually = <T>(attempt: () => T | Promise<T>): Promise<T> =>
  vi.waitFor(attempt, PATIENCE);

export async function get<T>(path: string): Promise<T> {
  const reply = await fetch(`${demo.url}api/v1/${path}`, {
    headers: { Authorization: `Bearer ${tokenOf("admin")}` },
  });
  if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`);
  return (await reply.json()) as T;
}

/** Runs `weft` against the demo. */
export function weft(words: string[], environment: Record<string, string> = {}): void {
  const server = {
    WEFT_SERVER: new URL(demo.url).origin,
    WEFT_TOKEN_FILE: tokenFile("admin"),
    WEFT_STATE_DIR: demo.state,
  };
  execFileSync(programPath("weft"), words, {
    cwd: REPOSITORY,
    env: { ...process.env, ...server, ...environment },
  });
}

/** The demo's incast: job 48210 fills the link to n193, and hurts job 48213. */
export function findIncast(): Promise<Tree> {
  return eventually(async () => {
    const { trees } = await get<ReplyOf<"/fabrics/{fabric}/congestion">>("fabrics/demo/congestion");
    const tree = trees.find(
      ({ culprits, victim_jobs }) => culprits[0]?.id === "48210" && victim_jobs.includes("48213"),
    );
    assert(tree);
    return tree;
  });
}

export async function open(search = "", role: "admin" | "viewer" = "admin"): Promise<void> {
  await page.goto(`${demo.url}${search}#token=${tokenOf(role)}`);
  await page.getByText("Live", { exact: true }).waitFor();
}

export const region = (name: string | RegExp): Locator =>
  page.getByRole("region", { name, exact: true });
export const button = (name: string, within: Page | Locator = page): Locator =>
  within.getByRole("button", { name, exact: true });
export const rowsOf = (table: string): Locator =>
  page.getByRole("table", { name: table, exact: true }).locator("tbody tr");

/** Waits for a chart that has readings. */
export async function chartIn(card: string | RegExp): Promise<Locator> {
  const chart = region(card).locator(".u-over").first();
  await chart.waitFor();
  return chart;
}

export async function exported(table: string): Promise<string> {
  const download = page.waitForEvent("download");
  await button(`Export ${table} as CSV`).click();
  return readFileSync(await (await download).path(), "utf8");
}

/** Lets errors that the test provokes pass. Any other, in the console or the page, fails it. */
export function excuse(pattern: RegExp): void {
  excuses.push(pattern);
}

/** Gives each test of the calling file its own page. */
export function setUpBrowser(): void {
  beforeAll(async () => {
    fabric = new Fabric("demo", await eventually(() => get<Topology>("fabrics/demo/topology")));
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  beforeEach(async () => {
    page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: "dark" });
    page.setDefaultTimeout(PATIENCE.timeout);
    [problems, excuses] = [[], []];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("dialog", (dialog) => problems.push(`A script opened a dialog: ${dialog.message()}`));
    page.on(
      "console",
      (message) =>
        message.type() === "error" && problems.push(`${message.text()} ${message.location().url}`),
    );
    page.on(
      "request",
      (request) =>
        /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) ||
        problems.push(`Fetched ${request.url()}`),
    );
  });
  afterEach(async () => {
    await page.close();
    expect(problems.filter((problem) => !excuses.some((pattern) => pattern.test(problem)))).toEqual(
      [],
    );
  });
}
