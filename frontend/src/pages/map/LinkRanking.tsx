import { useSweeps } from "../../api/useLive";
import type { Colouring } from "../../domain/colouring";
import type { Direction, Fabric } from "../../domain/fabric";
import type { LiveLoad } from "../../domain/liveLoad";
import { rankLinks } from "../../domain/ranking";
import { Nothing } from "../../ui/Notice";
import { LinkColumns, LinkRows } from "./LinkRows";

interface Props {
  fabric: Fabric;
  live: LiveLoad;
  metric: Colouring;
  errors: ReadonlyMap<Direction, number> | null;
  chosen: Direction | null;
  onPreview: (direction: Direction | null) => void;
}

const ROWS = 25;
const BUSIEST = { title: "Busiest links", none: "Every link that was read is idle." };
const WORDS: Record<Colouring, typeof BUSIEST> = {
  utilization: BUSIEST,
  stall: { title: "Most stalled links", none: "No link that was read is stalled." },
  errors: { title: "Links with most errors", none: "No port counted an error in this period." },
  job: BUSIEST,
};

export function LinkRanking({ fabric, live, metric, errors, chosen, onPreview }: Props) {
  useSweeps(live);
  const load = live.loadOn(fabric);
  const directions = errors
    ? [...errors.keys()].slice(0, ROWS)
    : rankLinks(load, metric === "stall" ? metric : "utilization", ROWS);
  const { title, none } = WORDS[metric];

  return (
    <section className="side-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {metric === "errors" ? <span className="caption">in the last hour</span> : <LinkColumns />}
      </header>
      {directions.length === 0 && (
        <Nothing>{load.utilization.some(Number.isFinite) ? none : "No readings yet."}</Nothing>
      )}
      <LinkRows
        key={`${fabric.version} ${metric}`}
        {...{ fabric, load, directions, chosen, errors, onPreview }}
      />
    </section>
  );
}
