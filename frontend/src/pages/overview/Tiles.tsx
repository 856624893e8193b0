import type { ReplyOf } from "../../api/client";
import { serverTime } from "../../api/clock";
import type { Incident } from "../../api/types";
import { useApi, type Answer } from "../../api/useApi";
import { useIsStaff } from "../../api/useRole";
import type { Watched } from "../../app/watched";
import { countOf, formatCount, formatDuration, formatSeconds, UNKNOWN } from "../../domain/format";
import { jobKey } from "../../domain/jobs";
import type { View } from "../../domain/view";
import { useIncidents } from "../../parts/EventTable";
import { useCongestion } from "../../parts/trees";
import { Icon } from "../../ui/Icon";
import { Link } from "../../ui/Link";

import "./Tiles.css";

interface Summary {
  headline: string;
  detail: string;
  tone?: "good" | "warning" | "error";
}

/** A reply that has stopped coming must not go on saying that all is well. */
function summaryOf<T>({ data, failure }: Answer<T>, summarise: (data: T) => Summary): Summary {
  if (failure) return { headline: "Unknown", detail: failure.message };
  return data === undefined ? { headline: UNKNOWN, detail: "Loading…" } : summarise(data);
}

function healthOf(incidents: Incident[], { status }: Watched): Summary {
  const count = (severity: string) =>
    incidents.filter((one) => !one.silenced && one.severity === severity).length;
  const [critical, warnings] = [count("critical"), count("warning")];
  const silenced = incidents.filter((one) => one.silenced).length;
  const unseen = incidents.filter(
    (one) => !one.silenced && !one.acknowledged && one.severity !== "info",
  ).length;
  const detail = [
    critical > 0 && warnings > 0 && `and ${countOf(warnings, "warning")}`,
    unseen > 0 && `${formatCount(unseen)} not acknowledged`,
    silenced > 0 && `${formatCount(silenced)} silenced`,
  ]
    .filter(Boolean)
    .join(" · ");
  if (critical > 0)
    return {
      headline: `${formatCount(critical)} critical`,
      detail: detail || "All acknowledged",
      tone: "error",
    };
  if (warnings > 0)
    return {
      headline: countOf(warnings, "warning"),
      detail: detail || "All acknowledged",
      tone: "warning",
    };
  if (status.imported || status.stale)
    return { headline: "Unknown", detail: "No fault is known, but nothing is watching" };
  return { headline: "Healthy", detail: detail || "No open incident", tone: "good" };
}

function congestionOf({ diagnosed, trees }: ReplyOf<"/fabrics/{fabric}/congestion">): Summary {
  if (!diagnosed)
    return { headline: "Unknown", detail: "It takes fresh counters and forwarding tables" };
  if (trees.length === 0)
    return { headline: "None", detail: "No link is holding traffic back", tone: "good" };
  const victims = new Set(trees.flatMap((tree) => tree.victims.map(jobKey))).size;
  return {
    headline: countOf(trees.length, "link"),
    detail:
      victims === 0 ? "Hurting only the jobs that cause it" : `Hurting ${countOf(victims, "job")}`,
    tone: "warning",
  };
}

function dataOf(
  { status: { imported, stale, last_sweep: sweep } }: Watched,
  problems: number,
): Summary {
  if (imported) return { headline: "Imported", detail: "Cabling only, with no collector" };
  if (!sweep)
    return { headline: "No counters yet", detail: "Waiting for the first sweep", tone: "warning" };
  if (stale)
    return {
      headline: "Stale",
      detail: `The last sweep was ${formatDuration(serverTime() - sweep.at)} ago`,
      tone: "error",
    };
  const swept = `${countOf(sweep.ports, "port")} read in ${formatSeconds(sweep.seconds)}`;
  if (sweep.failed > 0)
    return { headline: `${countOf(sweep.failed, "port")} unread`, detail: swept, tone: "warning" };
  return problems > 0
    ? {
        headline: "Fresh",
        detail: `Weft has ${countOf(problems, "problem")} of its own`,
        tone: "warning",
      }
    : { headline: "Fresh", detail: swept, tone: "good" };
}

function Tile({
  title,
  to,
  summary: { headline, detail, tone },
}: {
  title: string;
  to: Partial<View>;
  summary: Summary;
}) {
  return (
    <Link className="tile" to={{ ...to, range: null }} data-tone={tone}>
      <span className="caption">{title}</span>
      <strong className="line">
        {tone && <Icon name={tone === "good" ? "check" : "warning"} />}
        {headline}
      </strong>
      <span className="muted truncated">{detail}</span>
    </Link>
  );
}

export function Tiles(watched: Watched) {
  const { fabric } = watched;
  const health = useIncidents(fabric.name);
  const congestion = useCongestion(fabric.name);
  const isStaff = useIsStaff();
  const self = useApi("/self", isStaff ? { query: { limit: 1 } } : null);
  const switches = fabric.nodes.filter(({ kind }) => kind === "switch").length;
  const size = {
    headline: countOf(fabric.hostCount, "host"),
    detail: `${countOf(switches, "switch", "switches")} · ${countOf(fabric.links.length, "link")}`,
  };
  return (
    <div className="tiles">
      <Tile
        title="Health"
        to={{ page: "events" }}
        summary={summaryOf(health, ({ incidents }) => healthOf(incidents, watched))}
      />
      <Tile
        title="Congestion"
        to={{ page: "map", metric: "stall", tree: congestion.data?.trees[0]?.root ?? null }}
        summary={summaryOf(congestion, congestionOf)}
      />
      <Tile
        title="Data"
        to={{ page: isStaff ? "health" : "map" }}
        summary={
          isStaff
            ? summaryOf(self, ({ problems }) => dataOf(watched, problems.length))
            : dataOf(watched, 0)
        }
      />
      <Tile title="Fabric" to={{ page: "map" }} summary={size} />
    </div>
  );
}
