import { useEffect, useRef } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { useTheme } from "../app/theme";
import type { Palette } from "../canvas/palette";
import { formatClock, formatPercent } from "../domain/format";
import { METRIC_NAMES, METRICS, type Metric } from "../domain/liveLoad";
import "./FractionChart.css";

export type Points = (number | null)[][];

const SHORTEST_SPAN_SECONDS = 60;

function optionsFor(palette: Palette): uPlot.Options {
  const axis = {
    stroke: palette.muted,
    font: `10px ${palette.font}`,
    ticks: { show: false },
    grid: { stroke: palette.border, width: 1 },
  };
  return {
    width: 0,
    height: 0,
    padding: [8, 6, 0, 0],
    cursor: { y: false, drag: { x: false, y: false }, sync: { key: "history" } },
    scales: {
      x: { range: (_, from, to) => [Math.min(from, to - SHORTEST_SPAN_SECONDS), to] },
      y: { range: [0, 1] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        gap: 4,
        space: 64,
        grid: { show: false },
        values: (_, times, _axis, _space, step) =>
          times.map((time) => formatClock(time).slice(0, step < 60 ? 8 : 5)),
      },
      {
        ...axis,
        size: 36,
        gap: 4,
        splits: [0, 0.5, 1],
        values: (_, values) => values.map(formatPercent),
      },
    ],
    series: [
      {
        label: "Time",
        value: (_, time: number | null) => (time === null ? "" : formatClock(time)),
      },
      ...METRICS.map((metric) => ({
        label: METRIC_NAMES[metric],
        stroke: palette.series[metric],
        fill: `color-mix(in srgb, ${palette.series[metric]} 12%, transparent)`,
        width: 1.5,
        points: { show: false },
        value: (_: uPlot, value: number | null, _series: number, index: number | null) =>
          index === null ? "" : formatPercent(value),
      })),
    ],
  };
}

function tableOf(points: Points): uPlot.AlignedData {
  return [points.map(([time]) => time ?? 0), points.map(([, value]) => value ?? null)];
}

/** Utilisation and stall over time, from 0 to 100%. Charts on one page share a cursor. */
export function FractionChart({ utilization, stall }: Record<Metric, Points>) {
  const { palette } = useTheme();
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);

  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const chart = new uPlot(optionsFor(palette), [[], [], []], element);
    const resizes = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    resizes.observe(element);
    plot.current = chart;
    return () => {
      resizes.disconnect();
      chart.destroy();
    };
  }, [palette]);

  useEffect(() => {
    plot.current?.setData(uPlot.join([tableOf(utilization), tableOf(stall)]));
  }, [utilization, stall, palette]);

  return (
    <div className="chart" ref={frame} role="img" aria-label="History of utilisation and stall" />
  );
}
