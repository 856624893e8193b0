import type { Footprint, Job } from "../api/types";
import type { Direction, Fabric } from "./fabric";
import { hostKey } from "./names";

/** Without a cluster and an attempt, it means the newest job with that id. */
export interface JobRef {
  id: string;
  cluster?: string;
  attempt?: number;
}

/** The part of a fabric that lights up for a job. */
export interface Spotlight {
  /** Its jobKey. */
  job: string;
  adapters: ReadonlySet<number>;
  directions: ReadonlySet<Direction>;
}

export function jobKey({ id, cluster, attempt }: JobRef): string {
  return JSON.stringify([cluster, id, attempt]);
}

/** Each job once, as the later list has it: those that run first, then the latest start first. */
export function mergeJobs(earlier: readonly Job[], later: readonly Job[]): Job[] {
  const byKey = new Map([...earlier, ...later].map((job) => [jobKey(job), job]));
  return [...byKey.values()].sort(
    (a, b) => Number(a.end !== null) - Number(b.end !== null) || b.start - a.start,
  );
}

/** The jobs that have every word of the filter in some field or host. */
export function filterJobs(jobs: readonly Job[], filter: string): Job[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return jobs.filter((job) =>
    words.every((word) =>
      [job.id, job.name, job.user, job.account, job.partition, job.state, ...job.hosts].some(
        (field) => field?.toLowerCase().includes(word),
      ),
    ),
  );
}

export function spotlightOf(fabric: Fabric, job: Job, footprint?: Footprint): Spotlight {
  const hosts = new Set(job.hosts.map(hostKey));
  const adapters = fabric.hostKeys.flatMap((host, node) =>
    host !== null && hosts.has(host) ? node : [],
  );
  const directions = footprint?.ports.flatMap((port) => fabric.directionFrom(port) ?? []);
  return { job: jobKey(job), adapters: new Set(adapters), directions: new Set(directions) };
}
