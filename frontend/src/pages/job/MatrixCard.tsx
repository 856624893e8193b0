import { useMemo, useState, type ReactNode } from "react";
import { jobParams } from "../../api/queries";
import type { Job } from "../../api/types";
import { useApi } from "../../api/useApi";
import { useView } from "../../app/useView";
import { gridOf } from "../../domain/heatMap";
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
const MOST_ROWS = 256;

export function MatrixCard({
  job,
  by,
  tools,
}: {
  job: Job;
  by: "rank" | "host";
  tools: ReactNode;
}) {
  const [kind, setKind] = useState<keyof typeof KINDS>("all");
  const answer = useApi("/jobs/{id}/matrix", jobParams(job, { by, most: MOST_ROWS }), {
    range: useView().range,
    every: 30_000,
  });
  const { data } = answer;
  const block = data?.block ?? 1;
  const edges = useMemo(
    () => data?.edges.filter((edge) => kind === "all" || edge.kind === kind) ?? [],
    [data, kind],
  );
  const grid = useMemo(() => gridOf(edges, block), [edges, block]);
  const bases = [...new Set(edges.map(({ basis }) => basis))].sort();

  function nameOf(index: number): string {
    const name = grid.names[index] ?? "";
    if (block === 1) return String(name);
    return typeof name === "number" ? `${name}–${name + block - 1}` : `${name} +${block - 1}`;
  }
  const select = (
    <select
      aria-label="Kind of traffic"
      value={kind}
      onChange={(event) => setKind(chosenOf(KINDS, event.target.value))}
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
      note={block > 1 && `in blocks of ${block}`}
      span={6}
      tools={
        <>
          {select}
          {tools}
        </>
      }
    >
      <Await answer={answer} what="the matrix">
        {() =>
          grid.most === 0 ? (
            <Nothing>No such traffic was reported.</Nothing>
          ) : (
            <>
              <HeatMap key={grid.names.length} grid={grid} nameOf={nameOf} />
              <footer className="line caption">
                {bases.map((basis) => (
                  <Badge key={basis} title={BASIS_MEANINGS[basis]}>
                    {basis}
                  </Badge>
                ))}
                <span className="spacer" />
                <ExportButton
                  label="Matrix"
                  cells={() => [
                    ["From", "To", "Kind", "Bytes", "Basis"],
                    ...edges.map((edge) => [edge.from, edge.to, edge.kind, edge.bytes, edge.basis]),
                  ]}
                />
              </footer>
            </>
          )
        }
      </Await>
    </Card>
  );
}
