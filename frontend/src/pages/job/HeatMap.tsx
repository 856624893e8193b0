import { useEffect, useRef, useState, type KeyboardEvent, type PointerEvent } from "react";
import { useTheme } from "../../app/theme";
import { drawHeatMap } from "../../canvas/drawHeatMap";
import { clamp } from "../../domain/camera";
import { formatBytes } from "../../domain/format";
import { windowAround, type Grid, type Window } from "../../domain/heatMap";
import { IconButton } from "../../ui/Icon";
import "./HeatMap.css";

interface Cell {
  column: number;
  row: number;
}

interface Props {
  grid: Grid;
  /** Positions in the whole matrix. */
  whole: number;
  nameOf: (position: number) => string;
  /** Null for the whole matrix. */
  onZoom: (window: Window | null) => void;
}

const MOVES: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function useDrawing(grid: Grid) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { palette } = useTheme();
  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const resizes = new ResizeObserver(() => drawHeatMap(element, grid, palette));
    resizes.observe(element);
    return () => resizes.disconnect();
  }, [grid, palette]);
  return canvas;
}

/** Senders down, receivers across. Dragging over a part zooms into it. */
export function HeatMap({ grid, whole, nameOf, onZoom }: Props) {
  const { side, block } = grid;
  const { left, top, size } = grid.window;
  const [aimed, setAimed] = useState<Cell | null>(null);
  const [pressed, setPressed] = useState<Cell | null>(null);
  const canvas = useDrawing(grid);
  const within = (column: number, row: number) => ({
    column: clamp(column, 0, side - 1),
    row: clamp(row, 0, side - 1),
  });
  const pointed = aimed && within(aimed.column, aimed.row);

  function cellAt({ clientX, clientY, currentTarget }: PointerEvent): Cell {
    const area = currentTarget.getBoundingClientRect();
    const indexOf = (offset: number) => Math.floor((offset / area.width) * side);
    return within(indexOf(clientX - area.left), indexOf(clientY - area.top));
  }
  /** To so many cells, about the middle of two. */
  function zoomTo(
    cells: number,
    a: Cell = { column: 0, row: 0 },
    b: Cell = { column: side - 1, row: side - 1 },
  ) {
    const [x, y] = [(a.column + b.column + 1) / 2, (a.row + b.row + 1) / 2];
    onZoom(windowAround(left + x * block, top + y * block, cells * block, whole));
  }
  const zoomBy = (factor: number) =>
    pointed ? zoomTo(side / factor, pointed, pointed) : zoomTo(side / factor);
  function release(to: Cell) {
    setPressed(null);
    if (!pressed) return;
    const reach = Math.max(Math.abs(to.column - pressed.column), Math.abs(to.row - pressed.row));
    zoomTo(reach === 0 ? side / 2 : reach + 1, pressed, to);
  }
  function onKeyDown(event: KeyboardEvent) {
    const move = MOVES[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (move) setAimed(within((pointed?.column ?? 0) + move[0], (pointed?.row ?? 0) + move[1]));
    else if (event.key === "+" || event.key === "=") zoomBy(2);
    else if (event.key === "-") zoomBy(0.5);
    else if (event.key === "0") onZoom(null);
    else return;
    event.preventDefault();
  }
  function namesOf(start: number, cell: number): string {
    const [first, last] = [start + cell * block, start + Math.min(size, (cell + 1) * block) - 1];
    return first === last ? nameOf(first) : `${nameOf(first)}–${nameOf(last)}`;
  }

  const corner = pressed ?? pointed;
  const percent = (cells: number) => `${(100 * cells) / side}%`;
  const mark = pointed &&
    corner && {
      left: percent(Math.min(corner.column, pointed.column)),
      top: percent(Math.min(corner.row, pointed.row)),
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
        onPointerMove={(event) => setAimed(cellAt(event))}
        onPointerUp={(event) => release(cellAt(event))}
        onPointerLeave={() => setAimed(null)}
      >
        <canvas ref={canvas} />
        {mark && <span className="heat-mark" style={mark} />}
      </div>
      <div className="heat-scale">
        {formatBytes(grid.most)} <i /> {formatBytes(grid.least)}
      </div>
      <figcaption className="line">
        <output className="truncated spacer">
          {pointed
            ? `${namesOf(top, pointed.row)} → ${namesOf(left, pointed.column)}: ${formatBytes(grid.bytes[pointed.row * side + pointed.column])}`
            : "Click or drag to zoom. The scale is logarithmic."}
        </output>
        <IconButton icon="minus" label="Zoom out" onClick={() => zoomBy(0.5)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(2)} />
        <IconButton icon="fit" label="Show the whole matrix" onClick={() => onZoom(null)} />
      </figcaption>
    </figure>
  );
}
