import { assert, expect, it } from "vitest";
import type { Incident } from "../../src/api/types";
import {
  button,
  chartIn,
  eventually,
  fabric,
  findIncast,
  get,
  open,
  page,
  region,
  rowsOf,
  setUpBrowser,
  weft,
} from "./session";

setUpBrowser();

const dialogButton = (name: string) => button(name, page.getByRole("dialog"));

async function search(text: string, heading: string): Promise<void> {
  await page.keyboard.press("/");
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { level: 1, name: heading }).waitFor();
}

it("finds a host, a switch, a GUID, a LID, a job and a user by keyboard", async () => {
  const spine = fabric.nodes.find(({ name }) => name === "spine03");
  const leaf = fabric.nodes.find(({ name }) => name === "leaf09");
  assert(spine && leaf);
  await open("?page=cables");
  await search("n193", "Host n193");
  await search("leaf17", "Switch leaf17");
  await search(spine.guid, "Switch spine03");
  await search(`lid ${leaf.lid}`, "Switch leaf09");
  await search("48213", "cp2k-water");
  await search("astro-sim", "Jobs");
  await expect
    .poll(() => rowsOf("Jobs").allInnerTexts())
    .toEqual([expect.stringContaining("ckpt-flush")]);
});

it("goes from a host to its switch's front panel, and on to a link", async () => {
  await findIncast();
  await open("?page=host&host=n193");
  await chartIn("Traffic");
  await rowsOf("Jobs").filter({ hasText: "ckpt-flush" }).waitFor();
  await rowsOf("Rails").getByRole("link", { name: "leaf17" }).click();

  const sockets = page.getByRole("group", { name: "Ports" }).getByRole("link");
  await expect.poll(() => sockets.count()).toBe(24);
  await region("If it is taken out").getByText("n[193-204]").waitFor();
  await chartIn("Stall");
  await sockets.and(page.getByLabel(/to n193.*, (9\d|100)% out/)).click();

  await rowsOf("Congestion").filter({ hasText: "incast" }).waitFor();
  await region(/^leaf17 → n193/)
    .locator("figcaption")
    .getByText("ckpt-flush 48210")
    .waitFor();
  await chartIn(/^n193.* → leaf17/);
  await button("rcv_bytes").click();
  await chartIn("rcv_bytes");
  expect(await rowsOf("Counters").count()).toBeGreaterThan(15);
});

it("acknowledges and silences an incident, and takes both back", async () => {
  const degraded = () =>
    eventually(async () => {
      const { incidents } = await get<{ incidents: Incident[] }>("fabrics/demo/health");
      const found = incidents.find(({ kind }) => kind === "link_degraded");
      assert(found);
      return found;
    });
  const { message } = await degraded();
  await open("?page=events&kind=link_degraded");
  const row = rowsOf("Open incidents").filter({ hasText: message });
  await button("Acknowledge", row).click();
  await page.getByLabel("Comment").fill("Ticket 12");
  await dialogButton("Acknowledge").click();
  await row.getByText("“Ticket 12”").waitFor();
  await button("Silence", row).click();
  await dialogButton("Silence").click();
  await row.getByText("silenced").waitFor();
  expect(await degraded()).toMatchObject({
    silenced: true,
    acknowledged: { comment: "Ticket 12" },
  });

  await page.getByRole("link", { name: "Cables" }).click();
  await button("Unacknowledge", rowsOf("Cables").filter({ hasText: "silenced" })).click();
  await page.goBack();
  await button("Congestion").click();
  await rowsOf("Episodes").first().waitFor();
  await button("Silences").click();
  await button("End now").click();
  await expect.poll(degraded).toMatchObject({ silenced: false, acknowledged: null });
});

it("changes a threshold, which a viewer cannot", async () => {
  await open("?page=settings");
  const row = rowsOf("Thresholds").filter({ hasText: "vl15_dropped" });
  await button("Change", row).click();
  await page.getByLabel("Errors an hour").fill("7777");
  await dialogButton("Save").click();
  await row.getByText("7,777").waitFor();
  await button("Reset to 100", row).click();
  await row.getByText("weftd’s settings").waitFor();

  await page.goto("about:blank");
  await open("?page=settings", "viewer");
  await row.waitFor();
  await page.getByText("Only an admin can change them").waitFor();
  expect(await row.getByRole("button").count()).toBe(0);
});

it("lists topology changes", async () => {
  weft(["import", "--fabric", "recabled", "tests/fixtures/pair.topo"]);
  weft(["import", "--fabric", "recabled", "tests/fixtures/small.topo"]);
  await open("?page=changes");
  await page.getByRole("combobox", { name: "Fabric" }).selectOption("recabled");
  await rowsOf("Topology changes").filter({ hasText: "Node added" }).first().waitFor();
});

it("shows Weft's own health", async () => {
  await open("?page=health");
  await rowsOf("Fabrics")
    .filter({ hasText: /^demolive/ })
    .waitFor();
  await rowsOf("Senders").filter({ hasText: "weft-collector" }).waitFor();
  await rowsOf("Storage").filter({ hasText: "Raw samples" }).waitFor();
});
