import type { ReactNode } from "react";
import { serverTime } from "../../api/clock";
import { jobParams } from "../../api/queries";
import type { Job, Tree } from "../../api/types";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { useSweeps } from "../../api/useLive";
import { focusOn, useView } from "../../app/useView";
import { linkOf, type Direction, type Fabric } from "../../domain/fabric";
import { countOf, formatMoment, formatRate } from "../../domain/format";
import { jobKey, type JobRef } from "../../domain/jobs";
import type { LiveLoad } from "../../domain/liveLoad";
import { compressHosts } from "../../domain/names";
import { worstFirst } from "../../domain/ranking";
import { VERDICTS } from "../../domain/verdicts";
import type { View } from "../../domain/view";
import { jobFacts } from "../../parts/jobFacts";
import { SimulatedBadge, StateBadge } from "../../parts/JobBadges";
import { JobLink, jobPage, JobLinks } from "../../parts/names";
import { TreeKind } from "../../parts/trees";
import { Badge } from "../../ui/Badge";
import { Link } from "../../ui/Link";
import { Await, Loading, Nothing } from "../../ui/Notice";
import { Facts } from "../../ui/Page";
import { Gauge } from "../../ui/Value";
import { Drawer } from "./Drawer";
import { LinkColumns, LinkRows } from "./LinkRows";
import type { Focus } from "./useFocus";

interface Props {
  fabric: Fabric;
  live: LiveLoad;
  focus: Focus;
  onPreview: (direction: Direction | null) => void;
}

const MOST_LINKS = 64;

function pageOf({ kind }: Focus, view: View): [string, Partial<View>] | null {
  if (kind === "Job" && view.job) return ["Open the job", jobPage(view.job)];
  if (kind === "User") return ["List their jobs", { page: "jobs", user: view.user }];
  if (kind === "Host") return ["Open the host", { page: "host", host: view.host }];
  if (kind === "Switch") return ["Open the switch", { page: "switch", switch: view.switch }];
  return kind === "Congestion" ? ["Open the root link", { page: "link", link: view.tree }] : null;
}

/** What the map has lit, in words and as a list of links. */
export function FocusDetails(props: Props) {
  const { fabric, focus } = props;
  const { kind, name, job, tree } = focus;
  const page = pageOf(focus, useView());
  const heading = (
    <>
      <h2>
        <span className="muted">{kind}</span> <bdi className="truncated">{name}</bdi>
      </h2>
      {job && <StateBadge job={job} />}
      {job && <SimulatedBadge job={job} />}
      {tree && <TreeKind tree={tree} />}
      {tree && (
        <span className="caption truncated">
          {formatRate(tree.lost_bytes_per_second)} lost
          {tree.since !== undefined && `, since ${formatMoment(tree.since)}`}
        </span>
      )}
    </>
  );
  const tools = page && (
    <Link className="button small" to={page[1]}>
      {page[0]}
    </Link>
  );
  return (
    <Drawer
      label={kind}
      heading={heading}
      tools={tools}
      isBrief={kind !== "Job"}
      onClose={() => focusOn({})}
    >
      {job && <JobPanes job={job} fabric={fabric} />}
      {tree && <TreePanes tree={tree} />}
      <LitLinks {...props} />
    </Drawer>
  );
}

function JobPanes({ job, fabric }: { job: Job; fabric: Fabric }) {
  const report = useApi("/jobs/{id}/report", jobParams(job), paceFor(job));
  const absent = compressHosts(job.hosts.filter((host) => fabric.adaptersOf(host).length === 0));
  return (
    <>
      <section className="pane" aria-label="Verdict">
        <Await answer={report} what="the verdict">
          {({ verdict, summary, culprits }) => (
            <>
              <header>
                <h3>Verdict</h3>
                <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].words}</Badge>
              </header>
              <p>{summary}</p>
              <p>
                <JobLinks jobs={culprits} />
              </p>
            </>
          )}
        </Await>
      </section>
      <div className="pane">
        <Facts facts={{ ...jobFacts(job, serverTime()), "Not on this map": absent }} />
      </div>
    </>
  );
}

function TreePanes({ tree: { culprits, victims } }: { tree: Tree }) {
  return (
    <>
      <JobPane
        title="Caused by"
        measure="Share of the root’s traffic"
        jobs={culprits}
        empty="No job accounts for the traffic at the root."
      >
        {({ share, basis }) => <Gauge of={share} basis={basis} colour="accent" />}
      </JobPane>
      <JobPane
        title="Hurting"
        measure="Throughput lost"
        jobs={victims}
        empty="No other job loses much to it."
      >
        {({ loss }) => <Gauge of={loss} colour="stall" />}
      </JobPane>
    </>
  );
}

interface JobPaneProps<J> {
  title: string;
  measure: string;
  jobs: J[];
  empty: string;
  children: (job: J) => ReactNode;
}

function JobPane<J extends JobRef>({ title, measure, jobs, empty, children }: JobPaneProps<J>) {
  return (
    <section className="pane" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <span className="caption">{measure}</span>
      </header>
      {jobs.length === 0 && <Nothing>{empty}</Nothing>}
      <ul className="rows">
        {jobs.map((job) => (
          <li key={jobKey(job)} className="row line">
            <span className="truncated spacer">
              <JobLink job={job} />
            </span>
            {children(job)}
          </li>
        ))}
      </ul>
    </section>
  );
}

function LitLinks({ fabric, live, focus, onPreview }: Props) {
  useSweeps(live);
  const { kind, spotlight, problem, isLoading, job } = focus;
  const isLastMinute = useView().at === null && job?.end != null;
  const load = live.loadOn(fabric);
  const directions = [...spotlight.directions];
  if (kind !== "Route") directions.sort(worstFirst(load, "stall"));
  const order =
    kind === "Route"
      ? "in order, rail by rail"
      : isLastMinute
        ? "of its last minute, as loaded now"
        : "most stalled first";
  return (
    <section className="pane" aria-label="Lit links">
      <header>
        <h3 className="truncated">
          {countOf(new Set(directions.map(linkOf)).size, "link")}{" "}
          <span className="caption">{order}</span>
        </h3>
        <LinkColumns />
      </header>
      {problem && (
        <p className="nothing problem" role="alert">
          {problem}
        </p>
      )}
      {!problem &&
        directions.length === 0 &&
        (isLoading ? (
          <Loading what="the links" />
        ) : (
          <Nothing>No traffic on this fabric in that minute.</Nothing>
        ))}
      <LinkRows
        key={`${fabric.version} ${spotlight.key}`}
        directions={directions.slice(0, MOST_LINKS)}
        {...{ fabric, load, onPreview }}
      />
    </section>
  );
}
