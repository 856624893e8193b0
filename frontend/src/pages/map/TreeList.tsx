import type { Tree } from "../../api/types";
import { focusOn, useView } from "../../app/useView";
import { portKey, type Fabric } from "../../domain/fabric";
import { countOf } from "../../domain/format";
import { inSteadyOrder, RootName, TreeKind } from "../../parts/trees";

const MOST_ROWS = 50;

export function TreeList({ fabric, trees }: { fabric: Fabric; trees: Tree[] }) {
  const chosen = useView().tree;
  return (
    <section className="side-section brief" aria-label="Congestion trees">
      <header>
        <h2>Congestion</h2>
        <span className="caption">
          {trees.length === 0 ? "none" : `${countOf(trees.length, "root")}, worst first`}
        </span>
      </header>
      <ul className="rows">
        {inSteadyOrder(trees)
          .slice(0, MOST_ROWS)
          .map((tree) => {
            const isChosen = chosen !== null && portKey(chosen) === portKey(tree.root);
            return (
              <li key={portKey(tree.root)}>
                <button
                  className="row line tree-row"
                  aria-pressed={isChosen}
                  onClick={() => focusOn(isChosen ? {} : { tree: tree.root, metric: "stall" })}
                >
                  <RootName fabric={fabric} tree={tree} />
                  <span className="spacer" />
                  <TreeKind tree={tree} />
                </button>
              </li>
            );
          })}
      </ul>
    </section>
  );
}
