import { expect, it, onTestFinished } from "vitest";
import { programPath, startServer } from "./demo";
import {
  button,
  chartIn,
  demo,
  findIncast,
  open,
  page,
  region,
  rowsOf,
  setUpBrowser,
  tokenOf,
} from "./session";

setUpBrowser();

const sections = () =>
  page.getByRole("navigation", { name: "Pages" }).getByRole("link").allInnerTexts();

it("makes a user's token, which shows others' jobs as another job until it is revoked", async () => {
  const { root, victim_ports: ports } = await findIncast();
  await open("?page=settings&tab=tokens");
  await button("Make a token").click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Name").fill("chemist");
  await form.getByLabel("Role").selectOption("user");
  await form.getByRole("textbox", { name: "User" }).fill("chem-md");
  await button("Make").click();
  const token = await page.getByLabel("New token").inputValue();

  // A request that a user may not make would fail the test, as any error in the console does.
  await page.goto(`${demo.url}#token=${token}`);
  await page.getByText("chem-md · user").waitFor();
  expect(await sections()).toEqual(["Overview", "Map", "Jobs", "Events", "Cables", "Changes"]);
  const tree = rowsOf("Congestion").filter({ hasText: /n193.*another job.*cp2k-water/ });
  await tree.getByRole("link", { name: "cp2k-water" }).click();
  await region("Verdict").getByText("Caused by another job").waitFor();
  await rowsOf("The job’s links").first().waitFor();
  expect(await page.getByRole("link", { name: "another job" }).count()).toBe(0);

  const link = (port = root) => `link=${port.guid}:${port.port}`;
  await page.goto(`${demo.url}?page=link&${link(ports[0])}`);
  await chartIn(/→/);
  await page.getByText("Other jobs").first().waitFor();
  await page.goto(`${demo.url}?page=map&metric=job&${link()}`);
  await page.getByRole("list", { name: "Jobs on this link" }).getByText("another job").waitFor();
  await page.getByRole("list", { name: "Legend" }).getByText("cp2k-water").waitFor();
  expect(await page.locator("body").innerText()).not.toMatch(/ckpt-flush|48210|astro-sim/);
  await page.goto(`${demo.url}?page=health`);
  await page.getByText("This page is for the site’s staff").waitFor();

  await open("?page=settings&tab=tokens");
  await button("Revoke", rowsOf("Tokens").filter({ hasText: "chemist" })).click();
  await button("Revoke", page.getByRole("dialog")).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await button("Audit log").click();
  await rowsOf("Audit log")
    .filter({ hasText: /admin.*DELETE.*tokens\/chemist/ })
    .waitFor();
});

it("lists alerts, and lets only an admin silence one", async () => {
  const degraded = () => rowsOf("Alerts").filter({ hasText: "Link degraded" });
  await open("?page=alerts", "viewer");
  await degraded().waitFor();
  expect(await button("Silence").count()).toBe(0);

  await page.goto(`${demo.url}?page=alerts&last=1h#token=${tokenOf("admin")}`);
  await button("Silence", degraded()).click();
  const confirm = button("Silence", page.getByRole("dialog"));
  // The form is inside a table, whose styles must not reach it.
  const [ink, ground] = await confirm.evaluate((one) => [
    getComputedStyle(one).color,
    getComputedStyle(one).backgroundColor,
  ]);
  expect(ink).not.toBe(ground);
  await confirm.click();
  await degraded().getByText("silenced").waitFor();
  await button("Rules and receivers").click();
  await region("Receivers").getByText("alerts are only shown here").waitFor();

  await page.goto(`${demo.url}?page=events&tab=silences`);
  await button("End now", rowsOf("Silences").filter({ hasText: "Alert “link_degraded”" })).click();
  await page.getByText("Alert “link_degraded”").waitFor({ state: "detached" });
});

it("needs no form behind a proxy that signs people in, and offers no way out", async () => {
  const flags = ["--proxy-header", "X-Remote-User", "--trusted-proxies", "127.0.0.1"];
  const server = await startServer(programPath("weftd"), /listening on (http:[^;]+);/, flags);
  onTestFinished(server.stop);
  await page.setExtraHTTPHeaders({ "X-Remote-User": "alice" });
  await page.goto(`${server.url}?page=jobs`);
  await page.getByText("alice · user").waitFor();
  await page.getByText("None of yours has been recorded.").waitFor();
  expect(await button("Sign out").count()).toBe(0);
});
