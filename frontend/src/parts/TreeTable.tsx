import { useServerTime } from "../api/clock";
import type { Tree } from "../api/types";
import { portKey, type Fabric } from "../domain/fabric";
import { Link } from "../ui/Link";
import { durationColumn, rateColumn } from "../ui/columns";
import { Table, type Column } from "../ui/Table";
import { Value } from "../ui/Value";
import { JobLinks } from "./names";
import { inSteadyOrder, RootName, TreeKind } from "./trees";

const idsOf = (jobs: { id: string }[]) => jobs.map(({ id }) => id).join(" ");

/** Who congests which link, and whom that hurts. `at` is the moment that the map opens on. */
export function treeColumns<Row>(
  fabric: Fabric,
  treeOf: (row: Row) => Tree,
  at: (row: Row) => number | null,
): Column<Row>[] {
  return [
    {
      name: "Congested link",
      value: (row) => `${treeOf(row).name} → ${treeOf(row).peer_name}`,
      cell: (row) => (
        <Link
          to={{ page: "map", metric: "stall", tree: treeOf(row).root, at: at(row) }}
          title="Show the congestion on the map"
        >
          <RootName fabric={fabric} tree={treeOf(row)} />
        </Link>
      ),
    },
    {
      name: "Kind",
      value: (row) => treeOf(row).kind,
      cell: (row) => <TreeKind tree={treeOf(row)} />,
    },
    {
      name: "Caused by",
      kind: "prose",
      hint: "Each job’s share of the link’s traffic",
      value: (row) => idsOf(treeOf(row).culprits),
      cell(row) {
        const { culprits } = treeOf(row);
        if (culprits.length === 0) return <span className="muted">traffic of no known job</span>;
        return (
          <JobLinks
            jobs={culprits}
            most={2}
            detail={({ share, basis }) => (
              <>
                (<Value of={share} basis={basis} />)
              </>
            )}
          />
        );
      },
    },
    {
      name: "Hurting",
      kind: "prose",
      hint: "The throughput that each job loses",
      value: (row) => idsOf(treeOf(row).victims),
      cell(row) {
        const { victims, culprits } = treeOf(row);
        if (victims.length === 0)
          return (
            <span className="muted">
              {culprits.length > 1 ? "only each other" : "no other job"}
            </span>
          );
        return (
          <JobLinks
            jobs={victims}
            most={2}
            detail={({ loss }) => (
              <>
                (loses <Value of={loss} />)
              </>
            )}
          />
        );
      },
    },
    rateColumn("Lost", (row) => treeOf(row).lost_bytes_per_second),
  ];
}

export function TreeTable({ fabric, trees }: { fabric: Fabric; trees: Tree[] }) {
  const now = useServerTime(2);
  const columns = [
    ...treeColumns<Tree>(
      fabric,
      (tree) => tree,
      () => null,
    ),
    durationColumn<Tree>("For", ({ since }) => since && Math.round(now - since)),
  ];
  return (
    <Table
      label="Congestion"
      columns={columns}
      rows={inSteadyOrder(trees)}
      rowKey={({ root }) => portKey(root)}
      first={5}
      empty="No link is congested."
    />
  );
}
