import { hasStatus } from "../../api/client";
import { useServerTime } from "../../api/clock";
import type { Job } from "../../api/types";
import { useJob } from "../../api/useJob";
import { adjust, navigate, useView } from "../../app/useView";
import { jobKey, lifeOf } from "../../domain/jobs";
import { compareNames } from "../../domain/names";
import { SimulatedBadge, StateBadge } from "../../parts/JobBadges";
import { jobFacts } from "../../parts/jobFacts";
import { Link } from "../../ui/Link";
import { Loading, Notice } from "../../ui/Notice";
import { Choice, chosenOf, Facts, Page } from "../../ui/Page";
import { RangePicker } from "../../ui/RangePicker";
import { GpuTab } from "../gpu/GpuTab";
import { MpiTab } from "./MpiTab";
import { NetworkTab } from "./NetworkTab";
import { RanksTab } from "./RanksTab";
import { ReportCards } from "./ReportCards";
import { ResourcesTab } from "./ResourcesTab";

const TAB_NAMES = {
  network: "Network",
  mpi: "MPI calls",
  ranks: "Ranks",
  gpus: "GPUs",
  resources: "CPU, memory, I/O",
};
const TABS = {
  network: NetworkTab,
  mpi: MpiTab,
  ranks: RanksTab,
  gpus: GpuTab,
  resources: ResourcesTab,
};

export function JobPage() {
  const ref = useView().job;
  const { data: job, failure } = useJob(ref);
  if (job) return <FoundJob key={jobKey(job)} job={job} />;
  if (ref && !failure) return <Loading what="the job" />;
  const isMissing = !ref || hasStatus(failure, 404);
  return (
    <Notice
      tone={isMissing ? undefined : "error"}
      title={isMissing ? "There is no such job" : "Cannot load the job"}
    >
      <p>{failure?.message}</p>
      <p>
        <Link to={{ page: "jobs" }}>Search the jobs</Link>
      </p>
    </Notice>
  );
}

function FoundJob({ job }: { job: Job }) {
  const view = useView();
  const now = useServerTime(10);
  const range = view.range ?? lifeOf(job, now);
  const tab = chosenOf(TAB_NAMES, view.tab);
  const Tab = TABS[tab];
  const tools = (
    <>
      <Link className="button" to={{ page: "compare", job, range: null }}>
        Compare
      </Link>
      <Link className="button" to={{ page: "map", job, at: job.end && Math.floor(job.end) }}>
        Show on the map
      </Link>
      <RangePicker range={range} fallback="The job’s life" />
    </>
  );
  return (
    <Page
      kind={job.name === null ? "Job" : `Job ${job.id}`}
      title={job.name ?? job.id}
      badges={
        <>
          <StateBadge job={job} />
          <SimulatedBadge job={job} />
        </>
      }
      tools={tools}
    >
      <ReportCards job={job} />
      <Facts inline facts={jobFacts(job, now)} />
      <div className="wrapping toolbar">
        <Choice
          label="Show"
          options={TAB_NAMES}
          value={tab}
          onChange={(choice) => navigate({ tab: choice })}
        />
        <span className="spacer" />
        <ScopePicker job={job} />
      </div>
      <Tab job={job} range={range} />
    </Page>
  );
}

function ScopePicker({ job }: { job: Job }) {
  const { host, rank } = useView();
  const hosts = [...new Set([...job.hosts, ...(host === null ? [] : [host])])].sort(compareNames);
  return (
    <>
      <select
        aria-label="Host"
        value={host ?? ""}
        onChange={(event) => navigate({ host: event.target.value, rank: null })}
      >
        <option value="">All hosts</option>
        {hosts.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <input
        type="number"
        aria-label="Rank"
        placeholder="All ranks"
        min={0}
        max={999_999_999}
        value={rank ?? ""}
        onChange={({ target }) =>
          adjust({
            rank: target.value !== "" && target.validity.valid ? target.valueAsNumber : null,
            host: null,
          })
        }
      />
    </>
  );
}
