import { useEffect, useRef, useState, type KeyboardEvent, type PointerEvent } from "react";
import { useTheme } from "../../app/theme";
import { drawHeatMap } from "../../canvas/drawHeatMap";
import { clamp } from "../../domain/camera";
import { formatBytes } from "../../domain/format";
import { floorOf, windowAround, type Grid, type Window } from "../../domain/heatMap";
import { IconButton } from "../../ui/Icon";
import "./HeatMap.css";

interface Cell {
  column: number;
  row: number;
}

interface Props {
  grid: Grid;
  /** The words for a row or a column. */
  nameOf: (index: number) => string;
}

const MOVES: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function useDrawing(grid: Grid, { left, top, size }: Window) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { palette } = useTheme();
  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const resizes = new ResizeObserver(() =>
      drawHeatMap(element, grid, { left, top, size }, palette),
    );
    resizes.observe(element);
    return () => resizes.disconnect();
  }, [grid, left, top, size, palette]);
  return canvas;
}

/** Senders down, receivers across. Dragging over a part zooms into it. */
export function HeatMap({ grid, nameOf }: Props) {
  const rows = grid.names.length;
  const [zoomed, setZoomed] = useState<Window | null>(null);
  const [pointed, setPointed] = useState<Cell | null>(null);
  const [pressed, setPressed] = useState<Cell | null>(null);
  const shown = zoomed ?? { left: 0, top: 0, size: rows };
  const { left, top, size } = shown;
  const canvas = useDrawing(grid, shown);

  function cellAt({ clientX, clientY, currentTarget }: PointerEvent): Cell {
    const area = currentTarget.getBoundingClientRect();
    const indexOf = (offset: number) =>
      clamp(Math.floor((offset / area.width) * size), 0, size - 1);
    return { column: left + indexOf(clientX - area.left), row: top + indexOf(clientY - area.top) };
  }
  function zoomBy(factor: number, about = pointed) {
    setZoomed(
      windowAround(
        about ? about.column + 0.5 : left + size / 2,
        about ? about.row + 0.5 : top + size / 2,
        size / factor,
        rows,
      ),
    );
  }
  function release(to: Cell) {
    setPressed(null);
    if (!pressed) return;
    const side = 1 + Math.max(Math.abs(to.column - pressed.column), Math.abs(to.row - pressed.row));
    if (side === 1) zoomBy(2, to);
    else
      setZoomed(
        windowAround(
          (to.column + pressed.column + 1) / 2,
          (to.row + pressed.row + 1) / 2,
          side,
          rows,
        ),
      );
  }
  function onKeyDown(event: KeyboardEvent) {
    const move = MOVES[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (move) {
      const from = pointed ?? { column: left, row: top };
      const to = {
        column: clamp(from.column + move[0], 0, rows - 1),
        row: clamp(from.row + move[1], 0, rows - 1),
      };
      setPointed(to);
      setZoomed({
        size,
        left: clamp(left, to.column - size + 1, to.column),
        top: clamp(top, to.row - size + 1, to.row),
      });
    } else if (event.key === "+" || event.key === "=") zoomBy(2);
    else if (event.key === "-") zoomBy(0.5);
    else if (event.key === "0") setZoomed(null);
    else return;
    event.preventDefault();
  }

  const corner = pressed ?? pointed;
  const percent = (cells: number) => `${(100 * cells) / size}%`;
  const mark = pointed &&
    corner && {
      left: percent(Math.min(corner.column, pointed.column) - left),
      top: percent(Math.min(corner.row, pointed.row) - top),
      width: percent(Math.abs(corner.column - pointed.column) + 1),
      height: percent(Math.abs(corner.row - pointed.row) + 1),
    };
  return (
    <figure className="heat-map">
      <div className="heat-axis across">
        <span className="truncated">{nameOf(left)}</span> <strong>To</strong>{" "}
        <span className="truncated">{nameOf(left + size - 1)}</span>
      </div>
      <div className="heat-axis down">
        <span className="truncated">{nameOf(top)}</span> <strong>From</strong>{" "}
        <span className="truncated">{nameOf(top + size - 1)}</span>
      </div>
      <div
        className="heat-cells"
        role="application"
        aria-label="Heat map of who sent to whom. Arrow keys move, plus and minus zoom, 0 fits."
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setPressed(cellAt(event));
        }}
        onPointerMove={(event) => setPointed(cellAt(event))}
        onPointerUp={(event) => release(cellAt(event))}
        onPointerLeave={() => setPointed(null)}
      >
        <canvas ref={canvas} />
        {mark && <span className="heat-mark" style={mark} />}
      </div>
      <div className="heat-scale">
        {formatBytes(grid.most)} <i /> {formatBytes(floorOf(grid))}
      </div>
      <figcaption className="line">
        <output className="truncated spacer">
          {pointed
            ? `${nameOf(pointed.row)} → ${nameOf(pointed.column)}: ${formatBytes(grid.bytes[pointed.row * rows + pointed.column])}`
            : "Click or drag to zoom. The scale is logarithmic."}
        </output>
        <IconButton icon="minus" label="Zoom out" onClick={() => zoomBy(0.5)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(2)} />
        <IconButton icon="fit" label="Show the whole matrix" onClick={() => setZoomed(null)} />
      </figcaption>
    </figure>
  );
}
