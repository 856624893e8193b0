import { useState } from "react";
import { jobParams } from "../../api/queries";
import type { Job } from "../../api/types";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { useView } from "../../app/useView";
import { formatTerm } from "../../domain/format";
import { Badge } from "../../ui/Badge";
import { Nothing, Pending } from "../../ui/Notice";
import { Card, Choice } from "../../ui/Page";
import { GpuGraph } from "./GpuGraph";
import { firstHostOf } from "./graph";
import { GpuTables } from "./GpuTables";
import { OriginCards } from "./OriginCards";
import { PairMatrix } from "./PairMatrix";
import {
  MECHANISMS,
  sumPairs,
  type Edge,
  type Measure,
  type Pair,
  type Picture,
  type Scale,
} from "./traffic";
import "./GpuTab.css";

/** With more, the matrix is by host until one is picked. */
const MOST_HOSTS_BY_GPU = 4;

export function GpuTab({ job }: { job: Job }) {
  const { host } = useView();
  const byHost = host === null && job.hosts.length > MOST_HOSTS_BY_GPU;
  const query = { host: host ?? undefined, by: byHost ? "host" : "gpu" } as const;
  const { data, failure } = useApi("/jobs/{id}/gpu", jobParams(job, query), paceFor(job));
  const firstHost = useApi(
    "/jobs/{id}/gpu",
    byHost ? jobParams(job, { host: job.hosts[0] }) : null,
    paceFor(job),
  ).data;
  if (data && data.sources.length > 0) {
    return (
      <GpuCards
        key={host}
        {...{ job, host, failure }}
        picture={data}
        close={byHost ? firstHost : data}
      />
    );
  }
  return (
    <Card title="GPU traffic">
      {data ? (
        <Nothing>
          Nothing is known of this job’s GPUs. Run it with <code>NCCL_PROFILER_PLUGIN=weft</code>,
          or load a trace with <code>weft import --job</code>.
        </Nothing>
      ) : (
        <Pending what="the GPU traffic" error={failure} />
      )}
    </Card>
  );
}

interface Props {
  job: Job;
  host: string | null;
  picture: Picture;
  /** One by GPU, for the graph. */
  close: Picture | undefined;
  failure: Error | null;
}

function GpuCards({ job, host, picture, close, failure }: Props) {
  const [shown, setShown] = useState<Edge["mechanism"] | "all">("all");
  const [measure, setMeasure] = useState<Measure>("bytes");
  const [scale, setScale] = useState<Scale>("log");
  const [picked, onPick] = useState<Pair | null>(null);
  const mechanism = shown === "all" ? undefined : shown;
  const edgesOf = (of: Picture) =>
    of.edges.filter((edge) => shown === "all" || edge.mechanism === shown);
  const edges = edgesOf(picture);
  const present = Object.entries(MECHANISMS).filter(([name]) =>
    picture.edges.some((edge) => edge.mechanism === name),
  );
  const graphHost = host ?? (close === picture ? firstHostOf(picture) : (job.hosts[0] ?? null));
  const drawing = { measure, scale, picked, onPick };
  return (
    <>
      <Warnings {...{ picture, failure }} />
      <div className="wrapping toolbar">
        <Choice
          label="Mechanism"
          value={shown}
          onChange={setShown}
          options={{ all: "All", ...Object.fromEntries(present) } as Record<typeof shown, string>}
        />
        <Choice
          label="Measure"
          options={{ bytes: "Bytes", count: "Count" }}
          value={measure}
          onChange={setMeasure}
        />
        <Choice
          label="Scale"
          options={{ log: "Logarithmic", linear: "Linear" }}
          value={scale}
          onChange={setScale}
        />
      </div>
      <Card
        title="GPU traffic"
        note={`over the job’s life; ${[...new Set(edges.map(({ basis }) => basis))].join(", ")}`}
        span={6}
      >
        {edges.length === 0 ? (
          <Nothing>No traffic between pairs was reported.</Nothing>
        ) : (
          <PairMatrix
            names={picture.ends.map(({ name }) => name)}
            sums={sumPairs(edges, measure)}
            {...drawing}
          />
        )}
      </Card>
      <Card title="GPUs and their links" note={graphHost !== null && `of ${graphHost}`} span={6}>
        {close && (
          <GpuGraph
            picture={close}
            host={graphHost}
            sums={sumPairs(edgesOf(close), measure)}
            {...drawing}
          />
        )}
      </Card>
      <OriginCards {...{ job, host, mechanism }} pair={picked} onClear={() => onPick(null)} />
      <GpuTables {...{ picture, edges, onPick }} />
    </>
  );
}

function Warnings({ picture, failure }: Pick<Props, "picture" | "failure">) {
  const lines = picture.warnings.map(({ kind, message }) => [formatTerm(kind), message]);
  if (picture.incomplete || picture.edges_left_out > 0)
    lines.push(["incomplete", "Some traffic was left out for want of room."]);
  if (failure) lines.push(["not updating", failure.message]);
  return (
    lines.length > 0 && (
      <Card title="GPU warnings">
        {lines.map(([kind, message]) => (
          <p key={kind} className="gpu-warning">
            <Badge tone="warning">{kind}</Badge> {message}
          </p>
        ))}
      </Card>
    )
  );
}
