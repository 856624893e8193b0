import type { Report } from "../api/types";
import { VERDICTS } from "../domain/verdicts";
import { Icon } from "../ui/Icon";
import { Value } from "../ui/Value";
import { JobLinks } from "./names";
import { Readings } from "./Readings";
import "./Verdict.css";

/** Was the job slow because of the network, and because of whom? */
export function Verdict({ report }: { report: Report }) {
  const { words, tone } = VERDICTS[report.verdict];
  return (
    <div className="verdict" data-tone={tone}>
      <h3 className="line">
        {tone && <Icon name={tone === "good" ? "check" : "warning"} />}
        {words}
      </h3>
      <p>{report.summary}</p>
      {report.missing !== null && !report.summary.includes(report.missing) && (
        <p className="muted">{report.missing}</p>
      )}
      {report.culprits.length > 0 && (
        <p>
          <span className="muted">Caused by </span>
          <JobLinks
            jobs={report.culprits}
            most={5}
            detail={({ share, basis, user }) => (
              <>
                ({user && `${user}, `}
                <Value of={share} basis={basis} />)
              </>
            )}
          />
        </p>
      )}
      <Readings
        of={{
          "Time lost to the network": (
            <Value
              of={report.slowdown}
              doubt={Boolean(report.slowdown) && "Estimated from the stall on its paths"}
            />
          ),
          "Time in MPI": <Value of={report.mpi_fraction} />,
          "Share of its life observed": <Value of={report.coverage} />,
        }}
      />
    </div>
  );
}
