import { useState } from "react";
import { chooseLink, useView } from "../../app/useView";
import { linkOf, type Direction, type Fabric } from "../../domain/fabric";
import { formatCount, formatPercent } from "../../domain/format";
import { METRIC_NAMES, METRICS, type Load } from "../../domain/liveLoad";
import { DirectionName } from "../../parts/DirectionName";
import { Meter } from "../../ui/Meter";

interface Props {
  fabric: Fabric;
  load: Load;
  directions: Direction[];
  chosen?: Direction | null;
  /** Shown in place of the load. */
  errors?: ReadonlyMap<Direction, number> | null;
  onPreview?: (direction: Direction | null) => void;
}

export function LinkColumns() {
  return (
    <span className="link-columns caption" aria-hidden>
      <span>Util.</span>
      <span>Stall</span>
    </span>
  );
}

/** Links to choose from, each with its present load. Give it a new key for a new topology. */
export function LinkRows({ fabric, load, directions, chosen, errors, onPreview }: Props) {
  // The order holds still while a row is being aimed at; its numbers keep moving.
  const [held, setHeld] = useState<Direction[] | null>(null);
  const shown = held ?? directions;
  const isLive = useView().at === null;
  function aimAt(direction: Direction | null) {
    setHeld(direction === null ? null : shown);
    onPreview?.(direction);
  }

  return (
    <ol className="rows" onPointerLeave={() => aimAt(null)} onBlur={() => aimAt(null)}>
      {shown.map((direction) => (
        <li key={direction}>
          <button
            className="row link-row"
            aria-pressed={chosen != null && linkOf(chosen) === linkOf(direction)}
            onClick={() => chooseLink(fabric.port(direction))}
            onPointerEnter={() => aimAt(direction)}
            onFocus={(event) => event.target.matches(":focus-visible") && aimAt(direction)}
          >
            <DirectionName fabric={fabric} direction={direction} />
            {errors && (
              <span className="number error-count">{formatCount(errors.get(direction))}</span>
            )}
            {!errors &&
              METRICS.map((metric) => (
                <span
                  key={metric}
                  className={isLive ? "number live" : "number"}
                  title={METRIC_NAMES[metric]}
                >
                  {formatPercent(load[metric][direction])}
                  <Meter fraction={load[metric][direction]} colour={metric} />
                </span>
              ))}
          </button>
        </li>
      ))}
    </ol>
  );
}
