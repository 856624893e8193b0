import { useSweeps } from "../../api/useLive";
import type { Direction, Fabric } from "../../domain/fabric";
import type { LiveLoad, Metric } from "../../domain/liveLoad";
import { rankLinks } from "../../domain/ranking";
import { Nothing } from "../../ui/Notice";
import { LinkColumns, LinkRows } from "./LinkRows";

interface Props {
  fabric: Fabric;
  live: LiveLoad;
  metric: Metric;
  chosen: Direction | null;
  onPreview: (direction: Direction | null) => void;
}

const ROWS = 25;
const WORDS: Record<Metric, { title: string; none: string }> = {
  utilization: { title: "Busiest links", none: "Every link that was read is idle." },
  stall: { title: "Most stalled links", none: "No link that was read is stalled." },
};

export function LinkRanking({ fabric, live, metric, chosen, onPreview }: Props) {
  useSweeps(live);
  const load = live.loadOn(fabric);
  const directions = rankLinks(load, metric, ROWS);
  const { title, none } = WORDS[metric];

  return (
    <section className="side-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <LinkColumns />
      </header>
      {directions.length === 0 && (
        <Nothing>{load[metric].some(Number.isFinite) ? none : "No readings yet."}</Nothing>
      )}
      <LinkRows
        key={`${fabric.version} ${metric}`}
        {...{ fabric, load, directions, chosen, onPreview }}
      />
    </section>
  );
}
