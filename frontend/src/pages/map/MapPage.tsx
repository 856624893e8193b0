import { useEffect, useState } from "react";
import { hasStatus } from "../../api/client";
import type { FabricStatus } from "../../api/types";
import { useLiveFabric } from "../../api/useLive";
import { chooseJob, chooseLink, useView } from "../../app/useView";
import type { Direction, Fabric } from "../../domain/fabric";
import type { LiveLoad } from "../../domain/liveLoad";
import { Loading, Notice } from "../../ui/Notice";
import { ImportedFabric } from "./ImportedFabric";
import { JobDetails } from "./JobDetails";
import { JobList } from "./JobList";
import { LinkDetails } from "./LinkDetails";
import { LinkRanking } from "./LinkRanking";
import { MapView } from "./MapView";
import { useChosenJob } from "./useChosenJob";
import "./MapPage.css";

export function MapPage({ status }: { status: FabricStatus }) {
  const { name } = status;
  const { live, topology } = useLiveFabric(name);
  const { failure } = topology;
  if (topology.data?.nodes.length)
    return <FabricMap fabric={topology.data} live={live} status={status} />;
  if (topology.data || hasStatus(failure, 404)) {
    return (
      <Notice title={`“${name}” has no topology yet`}>
        <p>The map appears once its collector has discovered the subnet.</p>
      </Notice>
    );
  }
  if (!failure) return <Loading what="the topology" />;
  return (
    <Notice tone="error" title="Cannot load the topology">
      <p>{failure.message}</p>
    </Notice>
  );
}

interface Props {
  fabric: Fabric;
  live: LiveLoad;
  status: FabricStatus;
}

function FabricMap({ fabric, live, status }: Props) {
  const { metric, job, link } = useView();
  const chosenJob = useChosenJob(fabric, job);
  const chosen = (link && fabric.directionFrom(link)) ?? null;
  const [previewed, setPreviewed] = useState<Direction | null>(null);

  useEffect(() => {
    const closeOnEscape = (event: KeyboardEvent) => {
      if (event.key !== "Escape" || event.target instanceof HTMLInputElement) return;
      if (link) chooseLink(null);
      else chooseJob(null);
    };
    addEventListener("keydown", closeOnEscape);
    return () => removeEventListener("keydown", closeOnEscape);
  }, [link]);

  return (
    <main className="map-page">
      <aside className="sidebar">
        <JobList chosen={chosenJob.job} />
        {status.imported ? (
          <ImportedFabric fabric={fabric} at={status.discovered} />
        ) : (
          <LinkRanking {...{ fabric, live, metric, chosen }} onPreview={setPreviewed} />
        )}
      </aside>
      <div className="stage">
        <MapView
          {...{ fabric, live, status, metric, chosen, previewed }}
          job={chosenJob.job}
          spotlight={chosenJob.spotlight}
        />
        {link ? (
          <LinkDetails fabric={fabric} port={link} imported={status.imported} />
        ) : (
          job && <JobDetails id={job.id} {...{ fabric, live }} chosen={chosenJob} />
        )}
      </div>
    </main>
  );
}
