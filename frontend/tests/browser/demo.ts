import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve as resolvePath } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestProject } from "vitest/node";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));

export const programPath = (name: string): string =>
  resolvePath(REPOSITORY, process.env.WEFT_BUILD_DIR ?? "build", "bin", name);

declare module "vitest" {
  interface ProvidedContext {
    demo: { url: string; state: string };
  }
}

/** Starts the demo or weftd on a free port, and waits for it to print its address. */
export async function startServer(command: string, announcement: RegExp, flags: string[] = []) {
  const directory = mkdtempSync(join(tmpdir(), "weft-browser-"));
  // Started by root, PostgreSQL runs as another user, who must be able to cross this.
  chmodSync(directory, 0o755);
  const state = join(directory, "state");
  const child = spawn(command, ["--listen", "127.0.0.1:0", "--state-dir", state, ...flags], {
    cwd: REPOSITORY,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      output += chunk.toString();
      const address = announcement.exec(output)?.[1];
      if (address !== undefined) resolve(`${address}/`);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.on("error", reject);
    child.on("exit", () => reject(new Error(`${command} ended before it was up:\n${output}`)));
  });
  async function stop() {
    if (child.kill("SIGTERM")) await once(child, "exit");
    rmSync(directory, { recursive: true, force: true });
  }
  return { url, state, stop };
}

/** One demo serves every browser test. */
export default async function setUp(project: TestProject) {
  const { url, state, stop } = await startServer("scripts/demo.sh", /(http:\/\/\S+)\/#token=/);
  project.provide("demo", { url, state });
  return stop;
}
