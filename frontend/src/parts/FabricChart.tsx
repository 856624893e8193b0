import type { ComponentProps } from "react";
import type { ParamsOf } from "../api/client";
import type { PortId } from "../api/types";
import { useApis } from "../api/useApi";
import { elementAt } from "../domain/elementAt";
import { formatPercent, formatRate } from "../domain/format";
import type { JobRef } from "../domain/jobs";
import { peaksOf } from "../domain/series";
import type { TimeRange } from "../domain/timeRange";
import { Await } from "../ui/Notice";
import { TimeChart, type Line } from "../ui/TimeChart";

const ROUTE = "/fabrics/{fabric}/series";
const POINTS = 300;

/** Which ports, and what of them. */
export type SeriesQuery = NonNullable<ParamsOf<typeof ROUTE>["query"]>;

export const portScope = ({ guid, port }: PortId): SeriesQuery => ({ port: `${guid}/${port}` });

export const jobScope = ({ id, cluster, attempt }: JobRef): SeriesQuery => ({
  job: id,
  cluster,
  attempt,
});

export interface FabricLine extends Omit<Line, "points"> {
  query: SeriesQuery;
  /** The highest of any one port, in place of the mean or the sum. */
  peak?: boolean;
}

interface Props extends Omit<ComponentProps<typeof TimeChart>, "lines" | "period"> {
  fabric: string;
  range: TimeRange;
  lines: FabricLine[];
  leastStep?: number;
}

/** A chart of the fabric's counters, with a request for each line. */
export function FabricChart({ fabric, range, lines, leastStep, ...chart }: Props) {
  // A mean and its peaks come in one reply.
  const asked = [...new Set(lines.map(({ query }) => JSON.stringify(query)))];
  const requests = asked.map((query) => ({
    path: { fabric },
    query: JSON.parse(query) as SeriesQuery,
  }));
  const answer = useApis(ROUTE, requests, { range, points: POINTS, leastStep });
  return (
    <Await answer={answer} what="the history" reserve>
      {(replies) => {
        const drawn = lines.map(({ query, peak, ...line }) => {
          const series = elementAt(replies, asked.indexOf(JSON.stringify(query)));
          return { ...line, points: peak ? peaksOf(series) : series.points };
        });
        return <TimeChart {...chart} lines={drawn} period={answer.period} />;
      }}
    </Await>
  );
}

interface ScopeProps {
  fabric: string;
  scope: SeriesQuery;
  range: TimeRange;
}

export function TrafficChart({ scope, ...props }: ScopeProps) {
  const lines = [
    { name: "Sent", colour: "hue-0", query: { ...scope, metric: "xmit_bytes_per_second" } },
    { name: "Received", colour: "hue-2", query: { ...scope, metric: "rcv_bytes_per_second" } },
  ];
  return <FabricChart label="Traffic over time" format={formatRate} lines={lines} {...props} />;
}

export function StallChart({ scope, ...props }: ScopeProps) {
  const query = { ...scope, metric: "stall" };
  const lines = [
    { name: "Mean", colour: "stall", query },
    { name: "Worst port", colour: "hue-3", query, peak: true },
  ];
  return (
    <FabricChart label="Stall over time" format={formatPercent} most={1} lines={lines} {...props} />
  );
}

export function LoadChart({ scope, estimated, ...props }: ScopeProps & { estimated?: boolean }) {
  const lines = [
    { name: "Utilisation", colour: "utilization", query: { ...scope, metric: "utilization" } },
    { name: "Stall", colour: "stall", estimated, query: { ...scope, metric: "stall" } },
  ];
  return (
    <FabricChart
      label="Utilisation and stall over time"
      format={formatPercent}
      most={1}
      lines={lines}
      {...props}
    />
  );
}
