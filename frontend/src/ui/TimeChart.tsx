import { useEffect, useMemo, useRef, useState } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { serverTime } from "../api/clock";
import { useTheme } from "../app/theme";
import { navigate } from "../app/useView";
import { optionsFor, type ChartStyle } from "../canvas/chartOptions";
import { formatClock, formatZone } from "../domain/format";
import { align, hasReadings, stack, type Points } from "../domain/series";
import { roundedOut, zoomedOut, type Period } from "../domain/timeRange";
import { Nothing } from "./Notice";
import "./TimeChart.css";

export interface Line {
  name: string;
  /** A variable of the theme. */
  colour: string;
  points: Points;
  /** Drawn dashed, and written with a tilde. */
  estimated?: boolean;
}

interface Props extends Pick<ChartStyle, "format" | "most" | "stacked"> {
  label: string;
  lines: Line[];
  period: Period | undefined;
}

/** Charts on a page share a cursor. Dragging over one zooms them all, by changing the view. */
export function TimeChart(props: Props) {
  if (!props.period || !props.lines.some(({ points }) => hasReadings(points))) {
    return <Nothing>No readings in this period.</Nothing>;
  }
  return <Plot {...props} period={props.period} />;
}

function Plot({ label, lines, period, format, most, stacked }: Props & { period: Period }) {
  const { palette } = useTheme();
  const frame = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<uPlot | null>(null);
  const [cursor, setCursor] = useState<number | null>(null);
  const { times, columns } = useMemo(() => align(lines.map(({ points }) => points)), [lines]);
  // uPlot fixes its series when it is made, so it is made again only when they change.
  const strokes = JSON.stringify(lines.map(({ colour, estimated }) => ({ colour, estimated })));

  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const style = { format, most, stacked, strokes: JSON.parse(strokes) as ChartStyle["strokes"] };
    const options = optionsFor(style, palette, {
      onCursor: setCursor,
      onSelect: (selected) => navigate({ range: roundedOut(selected) }),
    });
    const chart = new uPlot(options, [[], ...style.strokes.map(() => [])], element);
    const resizes = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    resizes.observe(element);
    setPlot(chart);
    return () => {
      resizes.disconnect();
      chart.destroy();
    };
  }, [palette, strokes, format, most, stacked]);

  useEffect(() => {
    if (plot?.series.length !== columns.length + 1) return;
    plot.batch(() => {
      plot.setData([times, ...(stacked ? stack(columns) : columns)], false);
      plot.setScale("x", { min: period.from, max: period.to });
    });
  }, [plot, times, columns, stacked, period.from, period.to]);

  // Lines come in separate replies, so one may be a point ahead of the others.
  const isComplete = (i: number) =>
    columns.some((one) => one[i] != null) &&
    columns.every((one, line) => one[i] !== undefined || lines[line]?.points.length === 0);
  const index = cursor ?? times.findLastIndex((_, i) => isComplete(i));
  const time = Math.min(times[index] ?? Infinity, period.to);
  return (
    <figure className="chart">
      <div
        ref={frame}
        className="chart-plot"
        role="img"
        aria-label={label}
        onDoubleClick={() => navigate({ range: zoomedOut(period, serverTime()) })}
      />
      <figcaption>
        {lines.map(({ name, colour, estimated }, line) => (
          <span key={line} className="line">
            <Swatch colour={colour} dashed={estimated} />
            <span className="truncated">{name}</span>
            <b className="number">
              {estimated && "~"}
              {format(columns[line]?.[index])}
            </b>
          </span>
        ))}
        <time className="number">
          {formatClock(time)} {formatZone(time)}
        </time>
      </figcaption>
    </figure>
  );
}

export function Swatch({ colour, dashed }: { colour: string; dashed?: boolean }) {
  return (
    <span className="swatch" data-dashed={dashed} style={{ background: `var(--${colour})` }} />
  );
}
