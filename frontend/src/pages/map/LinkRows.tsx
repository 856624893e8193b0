import { chooseLink } from "../../app/useView";
import { linkOf, type Direction, type Fabric } from "../../domain/fabric";
import { formatPercent } from "../../domain/format";
import { METRIC_NAMES, METRICS, type Load } from "../../domain/liveLoad";
import { Meter } from "../../ui/Meter";
import { DirectionName } from "./DirectionName";

interface Props {
  fabric: Fabric;
  load: Load;
  directions: Direction[];
  chosen?: Direction | null;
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

/** Links to choose from, each with its present load. */
export function LinkRows({ fabric, load, directions, chosen, onPreview }: Props) {
  return (
    <ol className="rows" onPointerLeave={() => onPreview?.(null)} onBlur={() => onPreview?.(null)}>
      {directions.map((direction) => (
        <li key={direction}>
          <button
            className="row link-row"
            aria-pressed={chosen != null && linkOf(chosen) === linkOf(direction)}
            onClick={() => chooseLink(fabric.port(direction))}
            onPointerEnter={() => onPreview?.(direction)}
            onFocus={() => onPreview?.(direction)}
          >
            <DirectionName fabric={fabric} direction={direction} />
            {METRICS.map((metric) => (
              <span key={metric} className="number" title={METRIC_NAMES[metric]}>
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
