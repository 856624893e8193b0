import { mpiQuery } from "../../api/queries";
import type { Job, MpiProfile } from "../../api/types";
import { usePolled } from "../../api/usePolled";
import { countOf, formatBytes, formatCount, formatSeconds } from "../../domain/format";
import { Badge } from "../../ui/Badge";
import { Meter } from "../../ui/Meter";
import { Nothing, Pending } from "../../ui/Notice";

export function MpiCalls({ job }: { job: Job }) {
  const { data: profile, failure } = usePolled(mpiQuery(job));
  return (
    <section className="pane mpi-pane" aria-label="MPI calls">
      <header>
        <h3>Top MPI calls</h3>
        {profile?.incomplete && (
          <Badge tone="warning" title="A rank went away without reaching MPI_Finalize">
            incomplete
          </Badge>
        )}
        {profile && profile.ranks > 0 && (
          <span className="caption truncated" title={profile.library ?? undefined}>
            summed over {countOf(profile.ranks, "rank")}
          </span>
        )}
      </header>
      {!profile ? (
        <Pending what="the MPI profile" error={failure} />
      ) : profile.ranks > 0 ? (
        <CallTable calls={profile.calls} />
      ) : (
        <Nothing>
          No rank has reported. Start jobs with <code>LD_PRELOAD=libweft-mpi.so</code> to see their
          calls and their links.
        </Nothing>
      )}
    </section>
  );
}

function CallTable({ calls }: { calls: MpiProfile["calls"] }) {
  const rows = Object.entries(calls).sort(
    ([, a], [, b]) => b.seconds - a.seconds || b.bytes - a.bytes,
  );
  const total = rows.reduce((sum, [, call]) => sum + call.seconds, 0);
  if (rows.length === 0) return <Nothing>No calls yet.</Nothing>;
  return (
    <div className="call-table">
      <table>
        <thead className="caption">
          <tr>
            <th>Call</th>
            <th className="number">Count</th>
            <th className="number">Data</th>
            <th className="number">Time</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, { count, bytes, seconds }]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td className="number">{formatCount(count)}</td>
              <td className="number">{formatBytes(bytes)}</td>
              <td className="number">
                {formatSeconds(seconds)}
                <Meter fraction={seconds / total} colour="accent" />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
