import type { Job } from "../api/types";
import { Badge } from "../ui/Badge";

const FAILED_STATES = ["failed", "node_fail", "boot_fail", "out_of_memory", "timeout"];

export function StateBadge({ job }: { job: Job }) {
  const tone =
    job.state === "running" ? "good" : FAILED_STATES.includes(job.state) ? "error" : undefined;
  return (
    <Badge
      tone={tone}
      title={job.state_confirmed ? undefined : "Inferred: the scheduler has not confirmed it"}
    >
      {job.state.replaceAll("_", " ")}
      {!job.state_confirmed && job.end !== null && "?"}
    </Badge>
  );
}

export function SimulatedBadge({ job }: { job: Pick<Job, "simulated"> }) {
  return job.simulated && <Badge title="Scripted by weft-sim: no program ran">simulated</Badge>;
}
