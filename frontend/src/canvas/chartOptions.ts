import type uPlot from "uplot";
import { formatClock, formatDate, formatRate, type Reading } from "../domain/format";
import { DAY, MINUTE, type Period } from "../domain/timeRange";
import type { Palette } from "./palette";

export interface ChartStyle {
  format: (value: Reading) => string;
  /** The top of the axis, unless a value is higher.  */
  most?: number;
  /** The data is then given as running totals. */
  stacked?: boolean;
  strokes: { colour: string; estimated?: boolean }[];
}

interface Listener {
  /** The index of the nearest point, or null when the pointer is on no chart. */
  onCursor(index: number | null): void;
  onSelect(period: Period): void;
}

const NARROWEST_SELECTION = 6;
const GIGABIT = 1e9 / 8;
/** Rates are held in bytes and written in bits, so their round values are an eighth as large. */
const RATE_STEPS = Array.from({ length: 16 }, (_, power) =>
  [1, 2, 5].map((digit) => (digit * 10 ** power) / 8),
).flat();

function timeLabel(time: number, step: number): string {
  const clock = formatClock(time);
  if (step >= DAY || clock === "00:00:00") return formatDate(time);
  return step < MINUTE ? clock : clock.slice(0, 5);
}

function axesFor({ format }: ChartStyle, palette: Palette): uPlot.Axis[] {
  const axis = {
    stroke: palette.muted,
    font: `10px ${palette.font}`,
    gap: 4,
    ticks: { show: false },
    grid: { stroke: palette.border, width: 1 },
  };
  return [
    {
      ...axis,
      size: 24,
      gap: 7,
      space: 56,
      grid: { show: false },
      values: (_, times, _axis, _space, step) => times.map((time) => timeLabel(time, step)),
    },
    {
      ...axis,
      // The same for every chart, so that times line up down the page.
      size: 58,
      space: 28,
      ...(format === formatRate && { incrs: RATE_STEPS }),
      values: (_, values) => values.map(format),
    },
  ];
}

export function optionsFor(style: ChartStyle, palette: Palette, listener: Listener): uPlot.Options {
  const { strokes, stacked, most } = style;
  const tint = (colour: string, percent: number) =>
    `color-mix(in srgb, ${palette.named(colour)} ${percent}%, transparent)`;
  const fillPercent = stacked ? 60 : strokes.length > 2 ? 0 : 10;
  return {
    width: 0,
    height: 0,
    padding: [8, 18, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      drag: { x: true, y: false, setScale: false },
      // Only the cursor is shared: a selection reaches the other charts through the view.
      sync: { key: "time", filters: { pub: (type) => type !== "mousedown" && type !== "mouseup" } },
      bind: { dblclick: () => null },
    },
    scales: {
      y: {
        range: (_, _least, highest) => [
          0,
          (most !== undefined && highest <= most ? most : highest * 1.1) ||
            (style.format === formatRate ? GIGABIT : 1),
        ],
      },
    },
    axes: axesFor(style, palette),
    series: [
      {},
      ...strokes.map(({ colour, estimated }, line) => ({
        stroke: palette.named(colour),
        fill: tint(colour, fillPercent),
        // The first of two shows around the second where they agree, as sent and received often do.
        width: stacked ? 1 : line === 0 && strokes.length === 2 ? 3 : 1.5,
        dash: estimated ? [5, 4] : undefined,
        points: { size: 4, fill: palette.named(colour), space: 60 },
      })),
    ],
    bands: stacked ? strokes.slice(1).map((_, below) => ({ series: [below + 2, below + 1] })) : [],
    hooks: {
      setCursor: [({ cursor }) => listener.onCursor(cursor.idx ?? null)],
      setSelect: [
        (chart) => {
          const { left, width } = chart.select;
          chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          if (width < NARROWEST_SELECTION) return;
          listener.onSelect({
            from: chart.posToVal(left, "x"),
            to: chart.posToVal(left + width, "x"),
          });
        },
      ],
    },
  };
}
