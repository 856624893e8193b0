import { useMemo } from "react";
import { footprintQuery, jobQuery } from "../../api/queries";
import { usePolled } from "../../api/usePolled";
import type { Fabric } from "../../domain/fabric";
import { spotlightOf, type JobRef } from "../../domain/jobs";

export type ChosenJob = ReturnType<typeof useChosenJob>;

/** The job that the view names, and the part of the fabric that it lights. */
export function useChosenJob(fabric: Fabric, ref: JobRef | null) {
  const { data: job, failure } = usePolled(jobQuery(ref));
  const footprint = usePolled(footprintQuery(fabric.name, job));
  const spotlight = useMemo(
    () => (job ? spotlightOf(fabric, job, footprint.data) : null),
    [fabric, job, footprint.data],
  );
  return { job, failure, footprint, spotlight };
}
