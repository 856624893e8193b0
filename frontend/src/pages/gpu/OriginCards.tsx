import { jobParams } from "../../api/queries";
import type { Job } from "../../api/types";
import { useApi } from "../../api/useApi";
import { paceFor } from "../../api/useJob";
import { formatBytes } from "../../domain/format";
import { bytesColumn, countColumn } from "../../ui/columns";
import { Chip } from "../../ui/Filters";
import { Await } from "../../ui/Notice";
import { Card } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";
import { Unknown } from "../../ui/Value";
import {
  colourScale,
  describeSite,
  MECHANISMS,
  type Edge,
  type Origins,
  type Pair,
  type Site,
} from "./traffic";

type Line = Origins["lines"][number];
type DataObject = Origins["objects"][number];

function siteColumn<Row extends { site: Site }>(name: string): Column<Row> {
  return {
    name,
    value: ({ site }) => describeSite(site),
    cell: ({ site }) => (
      <span title={[site.file ?? "", ...site.callers].join("\n").trim()}>
        {describeSite(site) ?? <Unknown />}
      </span>
    ),
  };
}

function AddressMap({ cells, size }: DataObject) {
  const { colourOf } = colourScale(cells, "log");
  const width = Math.ceil(size / cells.length);
  return (
    <span
      className="address-map"
      role="img"
      aria-label={`${cells.filter(Boolean).length} of its ${cells.length} parts were touched`}
    >
      {cells.map((bytes, index) => (
        <i
          key={index}
          style={{ background: colourOf(bytes) }}
          title={`From offset ${formatBytes(index * width)}: ${formatBytes(bytes)}`}
        />
      ))}
    </span>
  );
}

const LINE_COLUMNS: Column<Line>[] = [
  siteColumn("Line"),
  { name: "Function", kind: "text", value: ({ site }) => site.function },
  { name: "Mechanism", value: ({ mechanism }) => MECHANISMS[mechanism] },
  { name: "Basis", value: ({ basis }) => basis },
  countColumn("Count", ({ count }) => count),
  bytesColumn("Bytes", ({ bytes }) => bytes),
];

const OBJECT_COLUMNS: Column<DataObject>[] = [
  { name: "Object", value: ({ name }) => name },
  { name: "On", value: ({ owner }) => owner },
  siteColumn("Allocated at"),
  bytesColumn("Size", ({ size }) => size),
  {
    name: "Addresses touched",
    kind: "text",
    value: ({ cells }) => cells.join(" "),
    cell: (row) => <AddressMap {...row} />,
  },
  bytesColumn("Bytes", ({ bytes }) => bytes),
];

interface Props {
  job: Job;
  /** Where no pair is picked, what this host sent; otherwise all of the job. */
  host: string | null;
  pair: Pair | null;
  mechanism: Edge["mechanism"] | undefined;
  onClear: () => void;
}

export function OriginCards({ job, host, pair, mechanism, onClear }: Props) {
  const query = { sender: pair?.from ?? host ?? undefined, receiver: pair?.to, mechanism };
  const answer = useApi("/jobs/{id}/gpu/origins", jobParams(job, query), paceFor(job));
  const chip = pair && <Chip onRemove={onClear}>{`${pair.from} → ${pair.to}`}</Chip>;
  const note = [
    !pair && "pick a pair above to narrow these",
    answer.data?.truncated && "only the largest",
  ]
    .filter(Boolean)
    .join("; ");
  return (
    <>
      <Card title="Source lines" note={note} tools={chip}>
        <Await answer={answer} what="the source lines">
          {({ lines }) => (
            <Table
              label="Source lines"
              columns={LINE_COLUMNS}
              rows={lines}
              first={10}
              rowKey={({ site, basis, mechanism: kind }) => JSON.stringify([site, basis, kind])}
              empty="No line is known. WEFT_GPU_STACKS, the CUPTI agent and Snoopie’s logs give lines."
            />
          )}
        </Await>
      </Card>
      {answer.data && answer.data.objects.length > 0 && (
        <Card title="Data objects" note={note}>
          <Table
            label="Data objects"
            columns={OBJECT_COLUMNS}
            rows={answer.data.objects}
            first={10}
            rowKey={({ name, owner, size, site }) => JSON.stringify([name, owner, size, site])}
            empty={null}
          />
        </Card>
      )}
    </>
  );
}
