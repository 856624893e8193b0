import { useId } from "react";
import { Nothing } from "../../ui/Notice";
import { arrowBetween, graphOf } from "./graph";
import { describeSum, type TrafficProps } from "./PairMatrix";
import { colourScale, keyOf, type Picture } from "./traffic";

const NODE_RADIUS = 13;

/** Traffic as arrows, over the links that could carry it. */
export function GpuGraph({
  picture,
  host,
  sums,
  measure,
  scale,
  picked,
  onPick,
}: TrafficProps & { picture: Picture; host: string | null }) {
  const head = useId();
  const { nodes, links, flows } = graphOf(picture, [...sums.values()], host);
  if (nodes.length === 0) return <Nothing>No GPU of this host is known.</Nothing>;
  const { fractionOf, colourOf } = colourScale(
    [...sums.values()].map(({ value }) => value),
    scale,
  );
  return (
    <svg
      className="gpu-graph"
      viewBox="-100 -100 200 200"
      role="img"
      aria-label="GPUs, their links and their traffic"
    >
      <marker
        id={head}
        viewBox="0 0 6 6"
        refX={4}
        refY={3}
        markerWidth={6}
        markerHeight={6}
        markerUnits="userSpaceOnUse"
        orient="auto"
      >
        <path d="M 0 0 L 6 3 L 0 6 Z" fill="context-stroke" />
      </marker>
      {links.map(({ a, b, path }) => (
        <line
          key={`${a.name} ${b.name}`}
          x1={a.x}
          y1={a.y}
          x2={b.x}
          y2={b.y}
          data-pcie={!path.startsWith("NV")}
          strokeWidth={path.startsWith("NV") ? 1 + Math.log2(Number(path.slice(2)) || 1) : 0.7}
        >
          <title>{`${a.name} – ${b.name}: ${path}`}</title>
        </line>
      ))}
      {flows
        .filter(({ sum }) => sum.value > 0)
        .map(({ a, b, sum }) => (
          <path
            key={keyOf(sum)}
            className="flow"
            d={arrowBetween(a, b, NODE_RADIUS + 2)}
            stroke={colourOf(sum.value)}
            strokeWidth={0.8 + 1.6 * fractionOf(sum.value)}
            markerEnd={`url(#${head})`}
            data-faded={picked !== null && keyOf(picked) !== keyOf(sum)}
            onClick={() => onPick(sum)}
          >
            <title>{describeSum(sum, measure)}</title>
          </path>
        ))}
      {nodes.map(({ name, isGpu, x, y }) => (
        <g key={name} transform={`translate(${x} ${y})`}>
          {isGpu ? (
            <circle r={NODE_RADIUS} />
          ) : (
            <rect x={-15} y={-7} width={30} height={14} rx={2} />
          )}
          <text>{name}</text>
        </g>
      ))}
    </svg>
  );
}
