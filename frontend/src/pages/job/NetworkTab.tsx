import { useCallback, useMemo, type ComponentProps } from "react";
import { footprintParams, jobParams } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { useMoment } from "../../api/useLive";
import { navigate, useView } from "../../app/useView";
import { onFabric, type Watched } from "../../app/watched";
import type { Direction } from "../../domain/fabric";
import { formatBytes, formatMoment } from "../../domain/format";
import { METRIC_NAMES } from "../../domain/liveLoad";
import { worstFirst } from "../../domain/ranking";
import { spotlightOn } from "../../domain/spotlight";
import { DirectionTable } from "../../parts/DirectionTable";
import { jobScope, StallChart, TrafficChart } from "../../parts/FabricChart";
import { BandLegend } from "../../parts/Legend";
import { MapCanvas } from "../../parts/MapCanvas";
import { nodePage } from "../../parts/names";
import { Await, Refusal } from "../../ui/Notice";
import { Card, Choice } from "../../ui/Page";
import type { Column } from "../../ui/Table";
import { Gauge, Value } from "../../ui/Value";
import type { TabProps } from "./scope";

const ALL_BANDS: number[] = [];

export const NetworkTab = onFabric<TabProps>(function Network({ job, range, ...watched }) {
  const view = useView();
  // Counters are kept by adapter, so a rank stands for its host.
  const ranks = useApi(
    "/jobs/{id}/mpi/ranks",
    view.rank === null ? null : jobParams(job, { rank: view.rank }),
    { every: false },
  );
  const host = view.rank === null ? view.host : (ranks.data?.rows[0]?.host ?? null);
  const history = {
    fabric: watched.fabric.name,
    scope: host === null ? jobScope(job) : { host },
    range,
  };
  const note = host === null ? "all its hosts’ adapters" : `the adapters of ${host}`;
  return (
    <>
      <Card title="Traffic" note={note} span={6}>
        <TrafficChart {...history} />
      </Card>
      <Card title="Stall" note={note} span={6}>
        <StallChart {...history} />
      </Card>
      <Footprint {...watched} {...{ job, range, host }} />
    </>
  );
});

function Footprint({
  job,
  range,
  host,
  status,
  ...present
}: Watched & TabProps & { host: string | null }) {
  const metric = useView().metric === "stall" ? "stall" : "utilization";
  const at = "to" in range ? Math.floor(Math.min(range.to, job.end ?? Infinity)) : job.end;
  const { fabric, live, failure } = useMoment(present.fabric, present.live, at);
  const answer = useApi(
    "/fabrics/{fabric}/jobs/{id}",
    footprintParams(fabric.name, job, at),
    paceFor(job),
  );
  const ports = answer.data?.ports;
  const spotlight = useMemo(
    () => spotlightOn(fabric, "job", host === null ? job.hosts : [host], ports ?? []),
    [fabric, job.hosts, host, ports],
  );
  const onChoose = useCallback<ComponentProps<typeof MapCanvas>["onChoose"]>(
    (hit) =>
      hit &&
      navigate(
        hit.kind === "box"
          ? nodePage(fabric, hit.node)
          : { page: "link", link: fabric.port(hit.direction) },
      ),
    [fabric],
  );

  const uses = new Map(ports?.map((port) => [fabric.directionFrom(port), port]));
  const more: Column<Direction>[] = [
    {
      name: "Its bytes",
      unit: "bytes",
      kind: "number",
      value: (way) => uses.get(way)?.bytes,
      cell: (way) => (
        <Value of={uses.get(way)?.bytes} format={formatBytes} basis={uses.get(way)?.basis} />
      ),
    },
    {
      name: "Its share",
      unit: "fraction",
      kind: "number",
      value: (way) => uses.get(way)?.share,
      cell: (way) => (
        <Gauge of={uses.get(way)?.share} colour="accent" basis={uses.get(way)?.basis} />
      ),
    },
    { name: "Basis", value: (way) => uses.get(way)?.basis },
  ];
  const when = at === null ? "in the last minute" : `in the minute before ${formatMoment(at)}`;
  const tools = !status.imported && (
    <>
      <BandLegend metric={metric} />
      <Choice
        label="Colour by"
        options={METRIC_NAMES}
        value={metric}
        onChange={(choice) => navigate({ metric: choice })}
      />
    </>
  );
  return (
    <>
      <Card title="Footprint" note={`its hosts, and the links that it used ${when}`} tools={tools}>
        <Refusal error={failure} />
        <MapCanvas
          isInset
          isLive={at === null}
          imported={status.imported}
          errors={null}
          hues={null}
          bands={ALL_BANDS}
          chosen={null}
          {...{ fabric, live, metric, spotlight, onChoose }}
        />
      </Card>
      <Card
        title="Its links"
        note="the most stalled first; utilisation and stall are from all jobs"
      >
        <Await answer={answer} what="its links">
          {() => (
            <DirectionTable
              label="The job’s links"
              directions={[...spotlight.directions].sort(worstFirst(live.loadOn(fabric), "stall"))}
              first={10}
              empty={`It sent nothing on this fabric ${when}.`}
              {...{ fabric, live, more }}
            />
          )}
        </Await>
      </Card>
    </>
  );
}
