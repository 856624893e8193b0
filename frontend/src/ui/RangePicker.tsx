import { useState } from "react";
import { serverTime } from "../api/clock";
import { navigate, useView } from "../app/useView";
import { countOf, formatPeriod, formatZone } from "../domain/format";
import {
  DAY,
  formatSpan,
  fromLocalInput,
  HOUR,
  MINUTE,
  periodOf,
  toLocalInput,
  zoomedOut,
  type Period,
  type TimeRange,
} from "../domain/timeRange";
import { Dialog } from "./Dialog";
import { IconButton } from "./Icon";

const PRESETS = [5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY];
const UNIT_NAMES: Record<string, string> = { s: "second", m: "minute", h: "hour", d: "day" };

function nameOfLast(seconds: number): string {
  const span = formatSpan(seconds);
  return `Last ${countOf(parseInt(span), UNIT_NAMES[span.slice(-1)] ?? "").replace(/^1 /, "")}`;
}

interface Props {
  /** What the page shows. Null is all time. */
  range: TimeRange | null;
  /** The words for the page's default, if it is not one of the presets. */
  fallback?: string;
}

/** Sets the view's time range, and names the time zone that the page is written in. */
export function RangePicker({ range, fallback }: Props) {
  const isDefault = useView().range === null;
  const [isEditing, setEditing] = useState(false);
  const now = serverTime();
  const period = periodOf(range ?? { last: DAY }, now);
  const last = range && "last" in range ? range.last : null;
  const chosen = fallback && isDefault ? "default" : (last ?? "fixed");

  function choose(value: string) {
    if (value === "edit") setEditing(true);
    else navigate({ range: value === "default" ? null : { last: Number(value) }, at: null });
  }
  return (
    <div className="line" style={{ flex: "none" }}>
      <select
        aria-label="Time range"
        value={chosen}
        onChange={(event) => choose(event.target.value)}
      >
        {chosen === "fixed" && <option value="fixed">{formatPeriod(period)}</option>}
        {fallback && <option value="default">{fallback}</option>}
        {[...new Set([...PRESETS, ...(last === null ? [] : [last])])].map((seconds) => (
          <option key={seconds} value={seconds}>
            {nameOfLast(seconds)}
          </option>
        ))}
        <option value="edit">Choose times…</option>
      </select>
      {chosen === "fixed" && (
        <IconButton
          icon="minus"
          label="Widen the time range"
          onClick={() => navigate({ range: zoomedOut(period, serverTime()) })}
        />
      )}
      <span
        className="caption"
        title={`Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`}
      >
        &nbsp;{formatZone(now)}
      </span>
      {isEditing && <PeriodDialog period={period} onClose={() => setEditing(false)} />}
    </div>
  );
}

function PeriodDialog({ period, onClose }: { period: Period; onClose: () => void }) {
  const [error, setError] = useState<Error | null>(null);
  function apply(field: (name: string) => string) {
    const [from, to] = [fromLocalInput(field("from")), fromLocalInput(field("to"))];
    if (!(from >= 0 && from < to)) {
      setError(new Error("The start must come before the end."));
      return;
    }
    navigate({ range: { from, to }, at: null });
    onClose();
  }
  return (
    <Dialog title="Time range" action="Show" onSubmit={apply} {...{ onClose, error }}>
      {(["from", "to"] as const).map((end) => (
        <label key={end} className="field">
          {end === "from" ? "From" : "To"} ({formatZone(period[end])})
          <input
            name={end}
            type="datetime-local"
            step={1}
            required
            defaultValue={toLocalInput(period[end])}
          />
        </label>
      ))}
    </Dialog>
  );
}
