import { formatSeconds } from "../../domain/format";
import { Swatch } from "../../ui/TimeChart";
import type { Ranks } from "./RanksTab";
import "./RankBars.css";

const MOST_BARS = 128;

const nameOf = ({ rank, host }: Ranks["rows"][number]) => (rank === null ? host : `Rank ${rank}`);

/** Each rank's time, computing below and in MPI above. Of neighbours that share a bar, the slowest shows. */
export function RankBars({ rows }: Pick<Ranks, "rows">) {
  const size = Math.ceil(rows.length / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(rows.length / size) }, (_, bar) =>
    rows
      .slice(bar * size, (bar + 1) * size)
      .reduce((slowest, row) =>
        (row.compute_seconds ?? 0) > (slowest.compute_seconds ?? 0) ? row : slowest,
      ),
  );
  const longest = Math.max(...bars.map((row) => (row.compute_seconds ?? 0) + row.mpi_seconds)) || 1;
  const heightOf = (seconds: number | null) => `${(100 * (seconds ?? 0)) / longest}%`;
  const [first, last] = [rows[0], rows.at(-1)];
  return (
    <figure className="chart">
      <div className="rank-bars" role="img" aria-label="Time computing and in MPI, rank by rank">
        {bars.map((row, index) => (
          <span
            key={index}
            title={`${nameOf(row)}: ${formatSeconds(row.compute_seconds)} computing, ${formatSeconds(row.mpi_seconds)} in MPI`}
          >
            <i style={{ height: heightOf(row.mpi_seconds), background: "var(--box-edge)" }} />
            <i style={{ height: heightOf(row.compute_seconds), background: "var(--hue-0)" }} />
          </span>
        ))}
      </div>
      <figcaption>
        <span>{first && nameOf(first)}</span>
        <span className="spacer" />
        <span className="line">
          <Swatch colour="hue-0" /> Computing
        </span>
        <span className="line">
          <Swatch colour="box-edge" /> In MPI
        </span>
        <span className="spacer" />
        <span>{last && nameOf(last)}</span>
      </figcaption>
    </figure>
  );
}
