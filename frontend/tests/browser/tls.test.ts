import { execFileSync, spawn } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { launchChromium } from "./chromium";
import { programPath, startServer } from "./demo";

/** A weftd with a certificate that signs itself, and a collector that sends to it. */
async function startSite() {
  const directory = mkdtempSync(join(tmpdir(), "weft-tls-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const [certificate, key] = [join(directory, "weftd.pem"), join(directory, "weftd.key")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=weftd -addext";
  execFileSync(
    "openssl",
    [...request.split(" "), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
    { stdio: "pipe" },
  );
  const flags = ["--tls-certificate", certificate, "--tls-key", key];
  const server = await startServer(programPath("weftd"), /listening on (https:[^;]+);/, flags);
  onTestFinished(server.stop);

  const collector = [programPath("weft-collector"), "--state-dir", join(directory, "collector")];
  const env = {
    ...process.env,
    WEFT_SERVER: new URL(server.url).origin,
    WEFT_TOKEN_FILE: join(server.state, "ingest.token"),
    WEFT_CA_FILE: certificate,
  };
  const fabric = spawn(
    programPath("weft-sim"),
    ["run", "--fat-tree", "16", "--radix", "8", "--", ...collector],
    { env, stdio: "ignore" },
  );
  onTestFinished(async () => {
    if (fabric.kill("SIGTERM")) await once(fabric, "exit");
  });

  const { publicKey } = new X509Certificate(readFileSync(certificate));
  return {
    url: server.url,
    token: readFileSync(join(server.state, "viewer.token"), "utf8").trim(),
    keyHash: createHash("sha256")
      .update(publicKey.export({ type: "spki", format: "der" }))
      .digest("base64"),
  };
}

it("signs in over TLS with a Secure cookie, and follows the fabric over wss", async () => {
  const { url, token, keyHash } = await startSite();
  // Chromium trusts this one key, and no other.
  const browser = await launchChromium([`--ignore-certificate-errors-spki-list=${keyHash}`]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const [problems, addresses, framesFrom]: [string[], string[], string[]] = [[], [], []];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => addresses.push(request.url()));
  page.on("websocket", (socket) => socket.on("framereceived", () => framesFrom.push(socket.url())));

  await page.goto(url);
  const form = page.getByRole("form", { name: "Sign in" });
  await form.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByText("Live", { exact: true }).waitFor();
  expect(await page.context().cookies()).toMatchObject([
    { secure: true, httpOnly: true, sameSite: "Strict" },
  ]);

  // The cookie alone lets the page in again, and its WebSocket too.
  await page.goto(`${url}?page=map`);
  framesFrom.length = 0;
  await expect.poll(() => framesFrom.length).toBeGreaterThan(1);
  expect(new Set(framesFrom)).toEqual(
    new Set([`${url.replace("https", "wss")}api/v1/live?fabric=default`]),
  );

  await page.getByRole("button", { name: "Sign out" }).click();
  await form.waitFor();
  expect(await page.context().cookies()).toEqual([]);
  expect(addresses.filter((address) => !address.startsWith(url))).toEqual([]);
  expect(problems.filter((problem) => !problem.includes("status of 401"))).toEqual([]);
});
