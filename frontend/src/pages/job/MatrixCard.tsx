import { useMemo, useState, type ReactNode } from "react";
import { jobParams } from "../../api/queries";
import type { Job, Matrix } from "../../api/types";
import { useApi } from "../../api/useApi";
import { navigate, useView } from "../../app/useView";
import { gridOf, type Window } from "../../domain/heatMap";
import { Badge } from "../../ui/Badge";
import { Await, Nothing } from "../../ui/Notice";
import { Card, chosenOf } from "../../ui/Page";
import { ExportButton } from "../../ui/Table";
import { BASIS_MEANINGS } from "../../ui/Value";
import { HeatMap } from "./HeatMap";

const KINDS = {
  all: "All traffic",
  p2p: "Point to point",
  collective: "Collective",
  rma: "One-sided",
};
const MOST_ROWS = 128;

interface Shown {
  matrix: Matrix;
  /** Null for all of it. */
  window: Window | null;
}

export function MatrixCard({
  job,
  by,
  tools,
}: {
  job: Job;
  by: "rank" | "host";
  tools: ReactNode;
}) {
  const { traffic, cells: window, range } = useView();
  const kind = chosenOf(KINDS, traffic);
  const span = (first: number, size: number) => `${first}-${first + size - 1}`;
  const part = window && {
    senders: span(window.top, window.size),
    receivers: span(window.left, window.size),
  };
  const params = jobParams(job, { by, most: MOST_ROWS, ...part });
  const { data, failure } = useApi("/jobs/{id}/matrix", params, {
    range,
    every: 30_000,
  });
  // The last window stays on the screen until the next has come.
  const [shown, setShown] = useState<Shown>();
  if (data && data !== shown?.matrix) setShown({ matrix: data, window });

  const select = (
    <select
      aria-label="Kind of traffic"
      value={kind}
      onChange={(event) => navigate({ traffic: event.target.value })}
    >
      {Object.entries(KINDS).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
  return (
    <Card
      title="Who sent to whom"
      span={6}
      tools={
        <>
          {select}
          {tools}
        </>
      }
    >
      <Await answer={{ data: shown, failure }} what="the matrix">
        {(known) => <Picture {...known} kind={kind} onZoom={(cells) => navigate({ cells })} />}
      </Await>
    </Card>
  );
}

function Picture({
  matrix,
  window,
  kind,
  onZoom,
}: Shown & { kind: keyof typeof KINDS; onZoom: (window: Window | null) => void }) {
  const { size, block, hosts } = matrix;
  const edges = useMemo(
    () => matrix.edges.filter((edge) => kind === "all" || edge.kind === kind),
    [matrix, kind],
  );
  const grid = useMemo(
    () => gridOf({ edges, block, hosts }, window ?? { left: 0, top: 0, size }),
    [edges, block, hosts, window, size],
  );
  if (edges.length === 0 && !window) return <Nothing>No such traffic was reported.</Nothing>;

  const bases = [...new Set(edges.map(({ basis }) => basis))].sort();
  const cells = () => [
    ["From", "To", "Kind", "Bytes", "Basis"],
    ...edges.map((edge) => [edge.from, edge.to, edge.kind, edge.bytes, edge.basis]),
  ];
  return (
    <>
      <HeatMap
        grid={grid}
        whole={size}
        nameOf={(position) => hosts[position] ?? String(position)}
        onZoom={onZoom}
      />
      <footer className="line caption">
        {bases.map((basis) => (
          <Badge key={basis} title={BASIS_MEANINGS[basis]}>
            {basis}
          </Badge>
        ))}
        {block > 1 && `A cell is ${block} by ${block}.`}
        <span className="spacer" />
        <ExportButton label="Matrix" cells={cells} />
      </footer>
    </>
  );
}
