import type { PortId } from "../../api/types";
import { useApi, useApis } from "../../api/useApi";
import { jobParams } from "../../api/queries";
import { HUES } from "../../domain/colouring";
import { formatRate } from "../../domain/format";
import { isVeiled } from "../../domain/jobs";
import { pointsOf, stack, summarise } from "../../domain/series";
import type { TimeRange } from "../../domain/timeRange";
import { Await } from "../../ui/Notice";
import { TimeChart, type Line } from "../../ui/TimeChart";

/** What each job sent by a port, stacked up to all that the port counted. */
export function JobShares({
  fabric,
  port,
  range,
}: {
  fabric: string;
  port: PortId;
  range: TimeRange;
}) {
  const answer = useApi(
    "/fabrics/{fabric}/ports/{guid}/{port}/jobs",
    { path: { fabric, ...port } },
    { range, points: 200 },
  );
  const sizeOf = (values: (number | null)[]) => summarise(values)?.sum ?? 0;
  const bySize = [...(answer.data?.jobs ?? [])].sort(
    (a, b) => sizeOf(b.bytes_per_second) - sizeOf(a.bytes_per_second),
  );
  // In order of id, so that a job keeps its colour as the shares change.
  const named = bySize
    .filter((job) => !isVeiled(job))
    .slice(0, HUES)
    .sort((a, b) => a.id.localeCompare(b.id));
  const details = useApis(
    "/jobs/{id}",
    named.map((job) => jobParams(job)),
    { every: false },
  ).data;

  return (
    <Await answer={answer} what="the jobs’ traffic" reserve>
      {({ times, unexplained }) => {
        const lines: Line[] = named.map(({ id, basis, bytes_per_second: values }, hue) => ({
          name: [details?.[hue]?.name, id].filter(Boolean).join(" "),
          colour: `hue-${hue}`,
          points: pointsOf(times, values),
          estimated: basis === "modelled" || basis === "estimated",
        }));
        const rest = stack(
          bySize.filter((job) => !named.includes(job)).map((job) => job.bytes_per_second),
        ).at(-1);
        if (rest)
          lines.push({ name: "Other jobs", colour: `hue-${HUES}`, points: pointsOf(times, rest) });
        lines.push({
          name: "Unexplained",
          colour: "box-edge",
          points: pointsOf(times, unexplained),
        });
        return (
          <TimeChart
            stacked
            label="Jobs over time"
            format={formatRate}
            lines={lines}
            period={answer.period}
          />
        );
      }}
    </Await>
  );
}
