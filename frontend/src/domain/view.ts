import type { PortId } from "../api/types";
import type { JobRef } from "./jobs";
import type { Metric } from "./liveLoad";

/** Everything that a shared link restores. It lives in the query string. */
export interface View {
  /** Null for the first by name. */
  fabric: string | null;
  metric: Metric;
  job: JobRef | null;
  /** A link, by either of its ports. That port's direction is shown first. */
  link: PortId | null;
}

/** What cannot be understood falls back to its default. */
export function parseView(search: string): View {
  const query = new URLSearchParams(search);
  const id = query.get("job");
  const attempt = query.get("attempt") ?? "";
  const [, guid, port] =
    /^(0x[0-9a-f]{16}):(\d{1,3})$/.exec(query.get("link")?.toLowerCase() ?? "") ?? [];
  return {
    fabric: query.get("fabric") || null,
    metric: query.get("metric") === "stall" ? "stall" : "utilization",
    job: id
      ? {
          id,
          cluster: query.get("cluster") ?? undefined,
          attempt: /^\d+$/.test(attempt) ? Number(attempt) : undefined,
        }
      : null,
    link: guid === undefined ? null : { guid, port: Number(port) },
  };
}

export function formatView({ fabric, metric, job, link }: View): string {
  const query = new URLSearchParams();
  if (fabric !== null) query.set("fabric", fabric);
  if (metric !== "utilization") query.set("metric", metric);
  if (job) query.set("job", job.id);
  if (job?.cluster !== undefined) query.set("cluster", job.cluster);
  if (job?.attempt !== undefined) query.set("attempt", String(job.attempt));
  if (link) query.set("link", `${link.guid}:${link.port}`);
  const text = query.toString().replaceAll("%3A", ":");
  return text === "" ? "" : `?${text}`;
}
