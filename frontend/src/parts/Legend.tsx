import { BAND_FLOORS } from "../domain/bands";
import { ERROR_FLOORS, type Colouring } from "../domain/colouring";
import { formatNumber, formatPercent } from "../domain/format";
import "./Legend.css";

function floorOf(metric: Colouring, band: number): string {
  if (metric === "errors") return band === 0 ? "none" : formatNumber(ERROR_FLOORS[band]);
  return band === 0 ? "idle" : formatPercent(BAND_FLOORS[band]);
}

interface Props {
  metric: Colouring;
  chosen?: readonly number[];
  /** Makes each band a filter. */
  onChoose?: (bands: number[]) => void;
}

export function BandLegend({ metric, chosen = [], onChoose }: Props) {
  const toggled = (band: number) =>
    chosen.includes(band) ? chosen.filter((one) => one !== band) : [...chosen, band];
  return (
    <ul className="legend caption" aria-label="Legend">
      {BAND_FLOORS.map((_, band) => {
        const key = (
          <>
            <span
              style={{ background: `var(--${metric}-${band})`, height: band === 0 ? 1 : 2 + band }}
            />
            {floorOf(metric, band)}
          </>
        );
        return onChoose ? (
          <li key={band}>
            <button
              className="legend-band"
              title="Show only the chosen bands"
              aria-pressed={chosen.includes(band)}
              onClick={() => onChoose(toggled(band))}
            >
              {key}
            </button>
          </li>
        ) : (
          <li key={band} className="legend-band">
            {key}
          </li>
        );
      })}
      <li className="legend-band legend-unknown">
        <span />
        unknown
      </li>
    </ul>
  );
}
