import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const QUIET_FLAGS = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function launchChromium(flags: string[] = []): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.WEFT_CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (executablePath === undefined)
    throw new Error("No chromium on PATH: install it, or set WEFT_CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: [...QUIET_FLAGS, ...flags] });
}
