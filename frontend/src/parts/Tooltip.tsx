import { useSweeps } from "../api/useLive";
import type { Bunch, Bundle } from "../domain/bundles";
import type { Point } from "../domain/curve";
import { elementAt } from "../domain/elementAt";
import { reverse, type Direction, type Fabric } from "../domain/fabric";
import { countOf, formatLinkSpeed, formatPercent } from "../domain/format";
import type { Hit } from "../domain/hitTest";
import { METRIC_NAMES, METRICS, type LiveLoad, type Load } from "../domain/liveLoad";
import type { Size } from "../domain/scene";
import { summarise } from "../domain/series";
import { DirectionName } from "./DirectionName";
import "./Tooltip.css";

export interface Pointed {
  fabric: Fabric;
  hit: Hit;
  point: Point;
  area: Size;
}

const POINTER_GAP = 14;

interface Props {
  pointed: Pointed;
  live: LiveLoad;
  imported: boolean;
  errors: ReadonlyMap<Direction, number> | null;
}

export function Tooltip({ pointed: { fabric, hit, point, area }, live, imported, errors }: Props) {
  useSweeps(live);
  const load = imported ? null : live.loadOn(fabric);
  // It opens towards the middle of the map, so it never leaves it.
  const position = {
    ...(point.x < area.width / 2
      ? { left: point.x + POINTER_GAP }
      : { right: area.width - point.x + POINTER_GAP }),
    ...(point.y < area.height / 2
      ? { top: point.y + POINTER_GAP }
      : { bottom: area.height - point.y + POINTER_GAP }),
  };
  return (
    <div className="tooltip" role="tooltip" style={position} data-readings={load !== null}>
      {hit.kind === "link" && <LinkSummary fabric={fabric} load={load} direction={hit.direction} />}
      {hit.kind === "link" &&
        errors &&
        [hit.direction, reverse(hit.direction)].map((way) => (
          <span key={way} className="tooltip-wide caption">
            {countOf(Math.round(errors.get(way) ?? 0), "error")} at {fabric.senderName(way)}
          </span>
        ))}
      {hit.kind === "box" && <NodeSummary fabric={fabric} load={load} node={hit.node} />}
      {hit.kind === "bundle" && <BundleSummary fabric={fabric} load={load} bundle={hit.bundle} />}
    </div>
  );
}

function Headings({ first, load }: { first: string; load: Load | null }) {
  return (
    <>
      <span className="caption">{first}</span>
      {load &&
        METRICS.map((metric) => (
          <span key={metric} className="caption number">
            {METRIC_NAMES[metric]}
          </span>
        ))}
    </>
  );
}

function LinkSummary({
  fabric,
  load,
  direction,
}: {
  fabric: Fabric;
  load: Load | null;
  direction: Direction;
}) {
  return (
    <>
      <Headings first={formatLinkSpeed(fabric.link(direction))} load={load} />
      {[direction, reverse(direction)].map((way) => (
        <div key={way} className="tooltip-row">
          <DirectionName fabric={fabric} direction={way} />
          {load &&
            METRICS.map((metric) => (
              <strong key={metric} className="number">
                {formatPercent(load[metric][way])}
              </strong>
            ))}
        </div>
      ))}
    </>
  );
}

interface SpreadProps {
  label: string;
  load: Load | null;
  directions: readonly Direction[];
  of: "mean" | "peak";
}

function Spread({ label, load, directions, of }: SpreadProps) {
  return (
    load && (
      <div className="tooltip-row">
        <span>{label}</span>
        {METRICS.map((metric) => (
          <strong key={metric} className="number">
            {formatPercent(summarise(directions.map((way) => load[metric][way]))?.[of])}
          </strong>
        ))}
      </div>
    )
  );
}

function BundleSummary({
  fabric,
  load,
  bundle,
}: {
  fabric: Fabric;
  load: Load | null;
  bundle: Bundle;
}) {
  const nameOf = ({ first, last }: Bunch) =>
    [...new Set([first, last])].map(({ node }) => fabric.label(node)).join(" … ");
  const { from, to, directions } = bundle;
  const back = directions.map(reverse);
  const [forth, against] =
    from.bunch.first.tier === to.bunch.first.tier ? ["rightward", "leftward"] : ["up", "down"];
  return (
    <>
      <strong className="tooltip-wide">{nameOf(to.bunch)}</strong>
      <strong className="tooltip-wide">{nameOf(from.bunch)}</strong>
      <Headings first={countOf(directions.length, "link")} load={load} />
      <Spread label={`Mean ${forth}`} of="mean" {...{ load, directions }} />
      <Spread label={`Mean ${against}`} of="mean" load={load} directions={back} />
      <Spread label="Highest" of="peak" load={load} directions={[...directions, ...back]} />
    </>
  );
}

function NodeSummary({ fabric, load, node }: { fabric: Fabric; load: Load | null; node: number }) {
  const { name, guid, lid, port_count: ports } = fabric.node(node);
  const chassis = fabric.chassisOf(node);
  const exits = elementAt(fabric.exits, node);
  return (
    <>
      <strong className="tooltip-wide">{name}</strong>
      {chassis && (
        <span className="tooltip-wide">
          One of {chassis.nodes.length} chips in {chassis.name}
        </span>
      )}
      <span className="tooltip-wide caption">
        {guid}
        {lid !== null && ` · LID ${lid}`}
      </span>
      <Headings first={`${exits.length} of ${ports} ports up`} load={load} />
      <Spread label="Highest out" of="peak" load={load} directions={exits} />
      <Spread label="Highest in" of="peak" load={load} directions={exits.map(reverse)} />
    </>
  );
}
