import { navigate } from "../../app/useView";
import { BAND_FLOORS } from "../../domain/bands";
import { formatDuration, formatMoment } from "../../domain/format";
import { METRIC_NAMES, METRICS, type Freshness, type Metric } from "../../domain/liveLoad";
import "./MapToolbar.css";

const METRIC_MEANINGS: Record<Metric, string> = {
  utilization: "Data sent, as a share of the link’s capacity",
  stall: "Capacity lost while the sender waited for the receiver",
};

export function MetricChoice({ metric }: { metric: Metric }) {
  return (
    <div className="metric-choice" role="group" aria-label="Colour by">
      {METRICS.map((choice) => (
        <button
          key={choice}
          aria-pressed={choice === metric}
          title={METRIC_MEANINGS[choice]}
          onClick={() => navigate({ metric: choice })}
        >
          {METRIC_NAMES[choice]}
        </button>
      ))}
    </div>
  );
}

export function Legend({ metric }: { metric: Metric }) {
  return (
    <ul className="legend caption" aria-label="Legend">
      {BAND_FLOORS.map((floor, band) => (
        <li key={floor}>
          <span
            style={{ background: `var(--${metric}-${band})`, height: band === 0 ? 1 : 2 + band }}
          />
          {band === 0 ? "idle" : `${Math.round(floor * 100)}%`}
        </li>
      ))}
      <li className="legend-unknown">
        <span />
        unknown
      </li>
    </ul>
  );
}

interface FreshnessProps {
  freshness: Freshness;
  at: number | null;
  now: number;
}

export function FreshnessLabel({ freshness, at, now }: FreshnessProps) {
  const age = at === null ? "" : `last sweep ${formatDuration(now - at)} ago`;
  const [state, detail] = {
    connecting: ["Connecting", ""],
    disconnected: ["Reconnecting", age],
    imported: ["Imported", "no counters"],
    unswept: ["No counters yet", ""],
    stale: ["Stale", age],
    live: ["Live", at === null ? "" : formatMoment(at)],
  }[freshness];
  return (
    <p
      className="freshness"
      data-freshness={freshness}
      title={freshness === "stale" ? "Check that weft-collector is running" : undefined}
    >
      <strong role="status">{state}</strong>
      <span className="number truncated">{detail}</span>
    </p>
  );
}
