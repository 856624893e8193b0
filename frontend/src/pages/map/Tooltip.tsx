import type { Point } from "../../domain/curve";
import { elementAt } from "../../domain/elementAt";
import { reverse, type Direction, type Fabric } from "../../domain/fabric";
import { formatLinkSpeed, formatPercent } from "../../domain/format";
import type { Hit } from "../../domain/hitTest";
import { METRIC_NAMES, METRICS, type Load } from "../../domain/liveLoad";
import type { Size } from "../../domain/scene";
import { DirectionName } from "./DirectionName";
import "./Tooltip.css";

export interface Pointed {
  fabric: Fabric;
  hit: Hit;
  point: Point;
  area: Size;
}

const POINTER_GAP = 14;

export function Tooltip({
  pointed: { fabric, hit, point, area },
  load,
}: {
  pointed: Pointed;
  /** Null for a fabric that has no counters. */
  load: Load | null;
}) {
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
      {hit.kind === "link" ? (
        <LinkSummary fabric={fabric} load={load} direction={hit.direction} />
      ) : (
        <NodeSummary fabric={fabric} load={load} node={hit.node} />
      )}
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

function highest(values: Float64Array, directions: Direction[]): number | null {
  const known = directions.map((direction) => values[direction] ?? NaN).filter(Number.isFinite);
  return known.length === 0 ? null : Math.max(...known);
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
      {load &&
        Object.entries({ "Highest out": exits, "Highest in": exits.map(reverse) }).map(
          ([label, directions]) => (
            <div key={label} className="tooltip-row">
              <span>{label}</span>
              {METRICS.map((metric) => (
                <strong key={metric} className="number">
                  {formatPercent(highest(load[metric], directions))}
                </strong>
              ))}
            </div>
          ),
        )}
    </>
  );
}
