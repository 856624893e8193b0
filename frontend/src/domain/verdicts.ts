import type { Report } from "../api/types";

export const VERDICTS: Record<
  Report["verdict"],
  { words: string; tone?: "good" | "warning" | "error" }
> = {
  not_network: { words: "Not slowed by the network", tone: "good" },
  other_job: { words: "Slowed by another job", tone: "error" },
  own_pattern: { words: "Slowed by its own traffic pattern", tone: "warning" },
  placement: { words: "Slowed by its placement", tone: "warning" },
  faulty_link: { words: "Slowed by a faulty link", tone: "error" },
  cannot_tell: { words: "Cannot tell" },
};
