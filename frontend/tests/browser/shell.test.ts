import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assert, expect, it, onTestFinished } from "vitest";
import { programPath, startServer } from "./demo";
import { themeColour } from "./picture";
import { startProxy } from "./proxy";
import {
  button,
  demo,
  excuse,
  exported,
  fabric,
  open,
  page,
  rowsOf,
  tokenOf,
  setUpBrowser,
  weft,
} from "./session";

setUpBrowser();

it("asks for the token when signed out", async () => {
  excuse(/status of 401/);
  await page.goto(demo.url);
  const form = page.getByRole("form", { name: "Sign in" });
  await form.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await form.getByText("That token was not accepted.").waitFor();

  await form.getByLabel("Token").fill(tokenOf("admin"));
  await page.keyboard.press("Enter");
  await page.getByText("Live", { exact: true }).waitFor();
  await button("Sign out").click();
  await form.waitFor();
});

it("hides a link's token, and remembers the theme", async () => {
  await open("?page=cables");
  expect(page.url()).toBe(`${demo.url}?page=cables`);
  const dark = await themeColour(page, "panel");
  await button("Use the light theme").click();
  await page.reload();
  await button("Use the dark theme").waitFor();
  expect(await themeColour(page, "panel")).not.toBe(dark);
});

it("works under a proxy's prefix, says when it is cut off, and reconnects", async () => {
  const proxy = await startProxy(demo.url);
  onTestFinished(proxy.stop);
  await page.goto(`${proxy.url}#token=${tokenOf("viewer")}`);
  await page.getByRole("navigation").getByRole("link", { name: "Map" }).click();
  await page.getByText("Live", { exact: true }).waitFor();
  expect(page.url()).toBe(`${proxy.url}?page=map`);

  excuse(/net::ERR_|WebSocket/);
  proxy.setCut(true);
  await page.getByText("Reconnecting").waitFor();
  await page.getByRole("alert").getByText("weftd does not answer").first().waitFor();
  expect(
    await page.getByRole("application").evaluate((map) => getComputedStyle(map).filter),
  ).toContain("grayscale");
  proxy.setCut(false);
  await page.getByText("Live", { exact: true }).waitFor();
  await page.locator(".banner").waitFor({ state: "detached" });
});

it("keeps hostile names as plain text, in pages and in CSV", async () => {
  const [script, formula] = ["<script>alert(1)</script><img src=x>", "=cmd()"];
  for (const context of ["prolog_slurmctld", "epilog_slurmctld"]) {
    const job = {
      SLURM_JOB_ID: "666",
      SLURM_JOB_NAME: `${script}\x1b[2J`,
      SLURM_JOB_USER: formula,
      SLURM_JOB_NODELIST: "n288",
    };
    weft(["hook"], { SLURM_SCRIPT_CONTEXT: context, SLURM_CLUSTER_NAME: "demo", ...job });
  }
  const spine = fabric.nodes.find(({ name }) => name === "spine12");
  assert(spine);
  await open(`?page=switch&switch=${spine.guid}`);
  await button("Label").click();
  await page.getByRole("dialog").getByLabel("Name").fill(script);
  await button("Save").click();
  await page.getByRole("heading", { name: `Switch ${script}` }).waitFor();

  await page.getByRole("link", { name: "Jobs", exact: true }).click();
  await rowsOf("Jobs").filter({ hasText: formula }).waitFor();
  const csv = await exported("Jobs");
  expect(csv).toContain(",'=cmd(),");
  expect(csv).not.toContain("\x1b");
  await page.getByRole("link", { name: script }).click();
  await page.getByRole("heading", { name: `Job 666 ${script}` }).waitFor();
  expect(await page.locator("#root script, main img").count()).toBe(0);

  await page.getByRole("link", { name: "Settings" }).click();
  await button("Remove", rowsOf("Labels").filter({ hasText: script })).click();
  await page.getByText("None: nodes go by").waitFor();
});

it("says what is missing", async () => {
  excuse(/status of 404/);
  await open("?page=job&job=1");
  await page.getByRole("heading", { name: "There is no such job" }).waitFor();
  await page.goto(`${demo.url}?fabric=absent`);
  await page.getByRole("heading", { name: "There is no fabric named “absent”" }).waitFor();
});

it("says what to start next on an empty installation", async () => {
  const server = await startServer(programPath("weftd"), /listening on (http:[^;]+);/);
  onTestFinished(server.stop);
  await page.goto(
    `${server.url}#token=${readFileSync(join(server.state, "admin.token"), "utf8").trim()}`,
  );
  await page.getByText("weft-collector --fabric main").waitFor();
  await page.getByRole("link", { name: "Jobs", exact: true }).click();
  await page.getByText("No jobs yet").waitFor();
});
