import { useEffect, useState } from "react";
import { useServerTime } from "../../api/clock";
import { SLOW_POLL_MS } from "../../api/queries";
import { useApi } from "../../api/useApi";
import { adjust, navigate, useView } from "../../app/useView";
import type { Fabric } from "../../domain/fabric";
import { formatMoment, formatTime } from "../../domain/format";
import { lifeOf } from "../../domain/jobs";
import { outlineOf } from "../../domain/series";
import { HOUR, replayPeriod, stepFor, type Period, type TimeRange } from "../../domain/timeRange";
import { leastStepOver, useOldest } from "../../parts/useChartRange";
import { IconButton } from "../../ui/Icon";
import { RangePicker } from "../../ui/RangePicker";
import { useSettled } from "../../ui/useSettled";
import "./TimeSlider.css";

const DEFAULT_RANGE = { last: HOUR };
const FRAMES = 120;
const FRAME_MS = 500;
const DRAG_REST_MS = 120;
const OUTLINE_DELAY_MS = 1000;

/** Moves the map through the past. Playing waits for each moment to load. */
export function TimeSlider({ fabric, isLoading }: { fabric: Fabric; isLoading: boolean }) {
  const { at, range } = useView();
  const now = useServerTime();

  const { from, to } = replayPeriod(range ?? DEFAULT_RANGE, at, now, useOldest(fabric.name));
  const [isPlaying, setPlaying] = useState(false);
  const [dragged, setDragged] = useState<(Period & { at: number }) | null>(null);

  // A replay fixes its period, so that the slider holds still and the address shares what is seen.
  useEffect(() => {
    if (!dragged) return;
    const timer = setTimeout(() => {
      (at === null ? navigate : adjust)({
        at: dragged.at,
        range: { from: dragged.from, to: dragged.to },
      });
      setDragged(null);
    }, DRAG_REST_MS);
    return () => clearTimeout(timer);
  }, [dragged, at]);

  useEffect(() => {
    if (!isPlaying || at === null || isLoading) return;
    const timer = setTimeout(() => {
      const next = Math.min(to, at + stepFor({ from, to }, FRAMES));
      adjust({ at: next });
      if (next >= to) setPlaying(false);
    }, FRAME_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, isLoading, at, from, to]);

  const isRunning = isPlaying && at !== null;
  function playOrPause() {
    if (!isRunning) navigate({ at: at === null || at >= to ? from : at, range: { from, to } });
    setPlaying(!isRunning);
  }
  const shown = dragged?.at ?? at;
  return (
    <div className="time-slider" role="group" aria-label="Replay" data-replaying={shown !== null}>
      <IconButton
        icon={isRunning ? "pause" : "play"}
        label={isRunning ? "Pause" : "Replay this period"}
        onClick={playOrPause}
      />
      <span className="caption number">{formatTime(from)}</span>
      <div className="time-track" title="The shading is the fabric’s mean stall">
        <StallOutline
          fabric={fabric}
          period={{ from, to }}
          range={
            at === null && to >= now - 2 ? lifeOf({ start: from, end: null }, to) : { from, to }
          }
        />
        <input
          type="range"
          aria-label="Moment"
          aria-valuetext={shown === null ? "Now" : formatMoment(shown)}
          min={from}
          max={to}
          value={shown ?? to}
          onChange={(event) => setDragged({ from, to, at: event.target.valueAsNumber })}
        />
      </div>
      {shown === null ? (
        <span className="caption">{range && "to" in range ? formatTime(to) : "now"}</span>
      ) : (
        <output className="number">{formatMoment(shown)}</output>
      )}
      {shown === null ? (
        <RangePicker range={range ?? DEFAULT_RANGE} />
      ) : (
        <button className="button primary" onClick={() => navigate({ at: null, range: null })}>
          Back to live
        </button>
      )}
    </div>
  );
}

function StallOutline({
  fabric,
  range,
  period,
}: {
  fabric: Fabric;
  range: TimeRange;
  period: Period;
}) {
  // It reads every port's history, which can wait until the map has been drawn.
  const isWanted = useSettled(true, OUTLINE_DELAY_MS, false);
  const params = isWanted ? { path: { fabric: fabric.name }, query: { metric: "stall" } } : null;
  const { data } = useApi("/fabrics/{fabric}/series", params, {
    range,
    points: FRAMES,
    leastStep: leastStepOver(fabric),
    every: 2 * SLOW_POLL_MS,
  });
  return (
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden>
      {data && <path d={outlineOf(data.points, data.step, period)} />}
    </svg>
  );
}
