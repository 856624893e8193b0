import { expect, it } from "vitest";
import { button, open, page, region, rowsOf, setUpBrowser } from "./session";

setUpBrowser();

it("leads from the training job's hosts to a pair of GPUs, a line and an object", async () => {
  await open("?page=job&job=48217&tab=gpus");
  await region("GPU warnings").getByText("n121/gpu0 comes late").waitFor();
  await region("GPU traffic")
    .getByRole("button", { name: /^n121 → n145: / })
    .waitFor();
  await region("GPUs and their links").getByText("nvswitch", { exact: true }).waitFor();
  await rowsOf("Collectives by size").filter({ hasText: "AllGather" }).waitFor();

  await page.getByLabel("Host", { exact: true }).selectOption("n122");
  await button("Count").first().click();
  await region("GPU traffic")
    .getByRole("button", { name: /^n122\/host → n122\/gpu3: [\d,]+$/ })
    .click();
  await expect
    .poll(() => rowsOf("Source lines").allInnerTexts())
    .toEqual([expect.stringContaining("train.cpp:74")]);
  await rowsOf("Data objects").getByRole("img", { name: "64 of its 64 parts" }).waitFor();
});

it("says how to get GPU data for a job that has none", async () => {
  await open("?page=job&job=48213&tab=gpus");
  await region("GPU traffic").getByText("NCCL_PROFILER_PLUGIN=weft").waitFor();
});
