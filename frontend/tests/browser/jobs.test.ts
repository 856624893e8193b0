import { assert, expect, it } from "vitest";
import type { Job, MpiProfile } from "../../src/api/types";
import {
  button,
  chartIn,
  eventually,
  exported,
  findIncast,
  get,
  open,
  page,
  region,
  rowsOf,
  setUpBrowser,
} from "./session";

setUpBrowser();

it("leads from the front page to the culprit, the link and the victim", async () => {
  await findIncast();
  await open();
  await chartIn("Stall by tier");
  for (const table of ["Tiers", "Top jobs", "Top links", "Top MPI calls", "Events"])
    await rowsOf(table).first().waitFor();

  const row = rowsOf("Congestion").filter({ hasText: /n193.*incast.*ckpt-flush.*cp2k-water/ });
  await row.getByRole("link").first().click();
  await region("Caused by").getByText("ckpt-flush").waitFor();
  await region("Hurting").getByRole("link", { name: "cp2k-water" }).click();
  await region("Verdict").getByRole("heading", { name: "Slowed by another job" }).waitFor();
  await region("Verdict").getByRole("link", { name: "ckpt-flush" }).waitFor();
  await rowsOf("Evidence").first().waitFor();
  await rowsOf("The job’s links").first().waitFor();
});

it("zooms a job's charts together, and shares their cursor", async () => {
  await open("?page=job&job=48213");
  const [traffic] = [await chartIn("Traffic"), await chartIn("Stall")];
  await traffic.scrollIntoViewIfNeeded();
  const box = await traffic.boundingBox();
  assert(box);
  await page.mouse.move(box.x + box.width * 0.3, box.y + 20);
  const cursorOf = (card: string) =>
    region(card)
      .locator(".u-cursor-x")
      .evaluate((line) => line.style.transform);
  await expect.poll(() => cursorOf("Stall")).toMatch(/translate\([1-9]/);

  await page.mouse.down();
  await page.mouse.move(box.x + box.width * 0.9, box.y + 20, { steps: 3 });
  const asked = page.waitForRequest(
    (request) =>
      request.url().includes("metric=stall") &&
      request.url().includes(/from=\d+&/.exec(page.url())?.[0] ?? "none"),
  );
  await page.mouse.up();
  await page.waitForURL(/&from=\d+&to=\d+/);
  await asked;
});

it("shows the real MPI program's calls, ranks and usage, for the job and for a rank", async () => {
  const job = await eventually(async () => {
    const [found] = (await get<{ jobs: Job[] }>("jobs?name=halo")).jobs;
    assert(found && (await get<MpiProfile>(`jobs/${found.id}/mpi`)).ranks === 4);
    return found;
  });
  await open(`?page=job&job=${job.id}&tab=mpi`);
  await rowsOf("MPI calls").filter({ hasText: "MPI_Iallreduce" }).waitFor();
  await rowsOf("Mode")
    .filter({ hasText: /^Non-blocking[1-9]/ })
    .waitFor();
  await rowsOf("Message sizes").first().waitFor();
  await region("MPI_T variables").waitFor();
  await chartIn("Share of time in MPI");

  await button("Ranks").click();
  await expect.poll(() => rowsOf("Ranks").count()).toBe(4);
  await region("Imbalance").getByText("The others wait for rank").waitFor();
  const matrix = region("Who sent to whom");
  await matrix.getByRole("application").press("ArrowRight");
  expect(await matrix.getByRole("status").innerText()).toMatch(/^0 → 1: [1-9].*B$/);
  await matrix.getByRole("application").press("+");
  await expect.poll(() => matrix.locator(".heat-axis.across").innerText()).toMatch(/^1\s+To\s+2$/);
  await page.reload();
  await expect.poll(() => matrix.locator(".heat-axis.across").innerText()).toMatch(/^1\s+To\s+2$/);
  expect(await exported("Matrix")).toMatch(/^0,1,p2p,\d+,measured/m);

  await page.getByRole("link", { name: "Rank 2" }).click();
  await region("Top calls").getByText("rank 2 · Open MPI").waitFor();
  await button("CPU, memory, I/O").click();
  await chartIn("Memory");
  await expect.poll(() => rowsOf("Usage by host").count()).toBeGreaterThan(0);
});

it("searches and sorts the jobs, and compares two", async () => {
  await findIncast();
  await open("?page=jobs");
  await page.getByRole("searchbox").fill("ckpt");
  await expect
    .poll(() => rowsOf("Jobs").allInnerTexts())
    .toEqual([expect.stringContaining("astro-sim")]);
  await page.getByLabel("Compare job 48210").check();
  await page.getByRole("searchbox").fill("");
  await page.getByLabel("Compare job 48213").check();

  await button("Hosts").click();
  expect(page.url()).toContain("order=jobs.-hosts");
  const hosts = (await exported("Jobs"))
    .trim()
    .split("\r\n")
    .slice(1)
    .map((line) => Number(line.split(",")[8]));
  expect(hosts.length).toBeGreaterThan(4);
  expect(hosts).toEqual([...hosts].sort((a, b) => b - a));

  await button("Compare").click();
  await expect
    .poll(() =>
      rowsOf("Comparison")
        .filter({ hasText: /^Hosts/ })
        .innerText(),
    )
    .toMatch(/Hosts\s+13\s+48\s+3\.69×/);
  await chartIn("Stall of 48213");
});
