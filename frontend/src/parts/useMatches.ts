import type { ReplyOf } from "../api/client";
import type { Job } from "../api/types";
import { useApi } from "../api/useApi";
import { formatTerm } from "../domain/format";
import type { View } from "../domain/view";

export interface Match {
  kind: string;
  name: string;
  detail: string;
  /** Its own page. */
  view: Partial<View>;
}

const MOST_NODES = 8;
const MOST_JOBS = 6;

function nodeMatch({ kind, fabric, name, guid }: ReplyOf<"/search">["results"][number]): Match {
  return {
    kind: formatTerm(kind),
    name,
    detail: kind === "host" ? fabric : `${fabric} · ${guid}`,
    view:
      kind === "host"
        ? { page: "host", fabric, host: name }
        : { page: "switch", fabric, switch: guid },
  };
}

function jobMatch(job: Job): Match {
  return {
    kind: "Job",
    name: `${job.id} ${job.name ?? ""}`,
    detail: [job.user, job.state].filter(Boolean).join(" · "),
    view: { page: "job", job, range: null },
  };
}

function userMatch(user: string): Match {
  return { kind: "User", name: user, detail: "", view: { page: "jobs", user, range: null } };
}

/** The devices, users and jobs that some text may mean, any exact one first. */
export function useMatches(q: string) {
  const options = { every: false } as const;
  const nodes = useApi("/search", q ? { query: { q, limit: MOST_NODES } } : null, options);
  const jobs = useApi("/jobs", q ? { query: { q, limit: MOST_JOBS } } : null, options);
  const found = jobs.data?.jobs ?? [];
  const users = new Set(found.flatMap(({ user }) => (user?.startsWith(q) ? user : [])));
  const isExact = ({ name, view }: Match) => Number(name === q || view.job?.id === q);
  const matches = [
    ...(nodes.data?.results ?? []).map(nodeMatch),
    ...[...users].map(userMatch),
    ...found.map(jobMatch),
  ];
  return {
    matches: matches.sort((a, b) => isExact(b) - isExact(a)),
    failure: nodes.failure ?? jobs.failure,
    isComplete: [nodes, jobs].every(({ data, failure }) => data !== undefined || failure),
  };
}
