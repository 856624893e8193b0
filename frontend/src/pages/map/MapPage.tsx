import { useCallback, useEffect, useMemo, useState, type ComponentProps } from "react";
import { useMoment } from "../../api/useLive";
import { adjust, chooseLink, focusOn, navigate, useView } from "../../app/useView";
import type { Watched } from "../../app/watched";
import type { Camera } from "../../domain/camera";
import type { Colouring } from "../../domain/colouring";
import type { Direction } from "../../domain/fabric";
import { BandLegend } from "../../parts/Legend";
import { MapCanvas } from "../../parts/MapCanvas";
import { SearchBox } from "../../parts/SearchBox";
import { useCongestion } from "../../parts/trees";
import type { Match } from "../../parts/useMatches";
import { Chip } from "../../ui/Filters";
import { Choice, useTitle } from "../../ui/Page";
import { FocusDetails } from "./FocusDetails";
import { ImportedFabric } from "./ImportedFabric";
import { JobLegend } from "./JobLegend";
import { JobList } from "./JobList";

import { LinkDetails } from "./LinkDetails";
import { LinkRanking } from "./LinkRanking";
import { RouteButton } from "./RouteButton";
import { TimeSlider } from "./TimeSlider";
import { TreeList } from "./TreeList";
import { useErrors, useJobHues } from "./useColours";
import { useFocus } from "./useFocus";
import "./MapPage.css";

const COLOURING_NAMES: Record<Colouring, string> = {
  utilization: "Utilisation",
  stall: "Stall",
  errors: "Errors",
  job: "Job",
};
const COLOURING_MEANINGS: Record<Colouring, string> = {
  utilization: "Data sent, as a share of the link’s capacity",
  stall: "Capacity lost while the sender waited for the receiver",
  errors: "Errors that the port counted in the last hour",
  job: "The job that sends most that way",
};

const keepCamera = (zoom: Camera) => adjust({ zoom });

function focusOnMatch({
  view: { job = null, user = null, host = null, switch: guid = null },
}: Match) {
  focusOn({ job, user, host, switch: guid });
}

function useEscape(hasLink: boolean): void {
  useEffect(() => {
    const close = ({ key, target }: KeyboardEvent) => {
      if (key !== "Escape" || (target instanceof Element && target.closest(".search, dialog")))
        return;
      if (hasLink) chooseLink(null);
      else focusOn({});
    };
    addEventListener("keydown", close);
    return () => removeEventListener("keydown", close);
  }, [hasLink]);
}

export function MapPage({ fabric: present, live: presentLoad, status }: Watched) {
  const view = useView();
  const { link, at } = view;
  const { imported } = status;
  const metric = imported ? "utilization" : view.metric;
  const { fabric, live, failure, isLoading } = useMoment(present, presentLoad, at);
  const congestion = useCongestion(fabric.name, at);
  const focus = useFocus(fabric, live, congestion.data?.trees);
  const { errors, failure: noErrors } = useErrors(fabric, at, metric === "errors");
  const { colours, failure: noHues } = useJobHues(fabric, at, metric === "job");
  const chosen = (link && fabric.directionFrom(link)) ?? null;
  const [previewed, setPreviewed] = useState<Direction | null>(null);
  const problem = failure ?? noErrors ?? noHues;
  const bandList = view.bands.join();
  const bands = useMemo(() => (bandList ? bandList.split(",").map(Number) : []), [bandList]);
  useTitle(`Map of ${fabric.name}`);
  useEscape(link !== null);

  const onChoose = useCallback<ComponentProps<typeof MapCanvas>["onChoose"]>(
    (hit) => {
      if (hit?.kind === "box") focusOn({ switch: fabric.node(hit.node).guid });
      else chooseLink(hit && fabric.port(hit.direction));
    },
    [fabric],
  );

  return (
    <div className="map-page">
      <aside className="sidebar">
        {congestion.data?.diagnosed && <TreeList fabric={fabric} trees={congestion.data.trees} />}
        {imported && <ImportedFabric fabric={fabric} at={status.discovered} />}
        <JobList chosen={focus?.job} />
        {!imported && (
          <LinkRanking {...{ fabric, live, metric, errors, chosen }} onPreview={setPreviewed} />
        )}
      </aside>
      <div className="stage">
        <section className="map-view" aria-label="Map">
          <div className="map-toolbar">
            {!imported && (
              <Choice
                label="Colour by"
                options={COLOURING_NAMES}
                hints={COLOURING_MEANINGS}
                value={metric}
                onChange={(choice) => navigate({ metric: choice, bands: [] })}
              />
            )}
            {!imported && metric !== "job" && (
              <BandLegend
                metric={metric}
                chosen={bands}
                onChoose={(only) => navigate({ bands: only })}
              />
            )}
            {colours ? (
              <JobLegend {...colours} />
            ) : (
              (imported || metric === "job") && <span className="spacer" />
            )}
            {focus && link ? (
              <Chip onRemove={() => focusOn({ link })}>
                {focus.kind} {focus.name}
              </Chip>
            ) : (
              <SearchBox
                label="Filter the map"
                placeholder="Filter by job, user, host, switch"
                accepts={(match) => (match.view.fabric ?? fabric.name) === fabric.name}
                onChoose={focusOnMatch}
              />
            )}
            <RouteButton fabric={fabric} />
          </div>
          <div>
            {problem && (
              <p className="map-note problem" role="alert">
                {problem.message}
              </p>
            )}
          </div>
          <MapCanvas
            {...{ fabric, live, imported, metric, errors, bands, chosen, previewed, onChoose }}
            hues={colours?.hues ?? null}
            spotlight={focus?.spotlight ?? null}
            isLive={at === null}
            firstCamera={view.zoom}
            onCamera={keepCamera}
          />
          {!imported && <TimeSlider fabric={fabric} isLoading={isLoading} />}
        </section>
        {link ? (
          <LinkDetails fabric={fabric} port={link} imported={imported} />
        ) : (
          focus && <FocusDetails {...{ fabric, live, focus }} onPreview={setPreviewed} />
        )}
      </div>
    </div>
  );
}
