import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve as resolvePath } from "node:path";
import { fileURLToPath } from "node:url";

const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
const SIGNED_IN_URL = /(http:\/\/\S+\/)#token=([\w-]+)\s/;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** The whole demo stack, on a free port and with a state directory of its own. */
export class Demo {
  url = "";
  token = "";
  private script: ChildProcess | undefined;
  private readonly directory = mkdtempSync(join(tmpdir(), "weft-browser-"));

  async start(): Promise<void> {
    // Started by root, PostgreSQL runs as another user, who must be able to cross this.
    chmodSync(this.directory, 0o755);
    const flags = [
      "--listen",
      `127.0.0.1:${await freePort()}`,
      "--state-dir",
      join(this.directory, "state"),
    ];
    const script = spawn("scripts/demo.sh", flags, {
      cwd: REPOSITORY,
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.script = script;
    let output = "";
    [this.url = "", this.token = ""] = await new Promise<string[]>((resolve, reject) => {
      const read = (chunk: Buffer) => {
        output += chunk.toString();
        const match = SIGNED_IN_URL.exec(output);
        if (match) resolve(match.slice(1));
      };
      script.stdout.on("data", read);
      script.stderr.on("data", read);
      script.on("error", reject);
      script.on("exit", () => reject(new Error(`The demo ended before it was up:\n${output}`)));
    });
  }

  async stop(): Promise<void> {
    if (this.script?.kill("SIGTERM")) await once(this.script, "exit");
    rmSync(this.directory, { recursive: true, force: true });
  }

  /** Runs `weft import` on a file of the repository. */
  import(fabric: string, file: string): void {
    const weft = resolvePath(REPOSITORY, process.env.WEFT_BUILD_DIR ?? "build", "bin/weft");
    const token = join(this.directory, "state/weftd/admin.token");
    const server = ["--server", new URL(this.url).origin, "--token-file", token];
    execFileSync(weft, ["import", "--fabric", fabric, file, ...server], { cwd: REPOSITORY });
  }

  async get<T>(path: string): Promise<T> {
    const reply = await fetch(`${this.url}api/v1/${path}`, {
      headers: { Authorization: `Bearer ${this.token}` },
    });
    if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`);
    return (await reply.json()) as T;
  }
}
