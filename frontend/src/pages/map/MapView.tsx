import { useEffect, useRef, useState } from "react";
import type { FabricStatus, Job } from "../../api/types";
import { useServerTime, useSweeps } from "../../api/useLive";
import { useTheme } from "../../app/theme";
import { chooseJob, chooseLink } from "../../app/useView";
import { bindGestures, ZOOM_STEP } from "../../canvas/gestures";
import { MapRenderer } from "../../canvas/MapRenderer";
import type { Direction, Fabric } from "../../domain/fabric";
import { countOf } from "../../domain/format";
import type { Spotlight } from "../../domain/jobs";
import type { LiveLoad, Metric } from "../../domain/liveLoad";
import { Icon, IconButton } from "../../ui/Icon";
import { FreshnessLabel, Legend, MetricChoice } from "./MapToolbar";
import { Tooltip, type Pointed } from "./Tooltip";
import "./MapView.css";

interface Props {
  fabric: Fabric;
  live: LiveLoad;
  status: FabricStatus;
  metric: Metric;
  chosen: Direction | null;
  /** A link that is pointed at in a list. */
  previewed: Direction | null;
  job: Job | undefined;
  spotlight: Spotlight | null;
}

function useRenderer({ fabric, live, status, metric, chosen, previewed, spotlight }: Props) {
  const { imported } = status;
  const { palette } = useTheme();
  const mapCanvas = useRef<HTMLCanvasElement>(null);
  const hoverCanvas = useRef<HTMLCanvasElement>(null);
  const [map, setMap] = useState<MapRenderer | null>(null);
  const [firstSubject] = useState({ fabric, imported, metric, chosen, spotlight, palette });

  useEffect(() => {
    if (!mapCanvas.current || !hoverCanvas.current) return;
    const renderer = new MapRenderer(mapCanvas.current, hoverCanvas.current, live, firstSubject);
    setMap(renderer);
    return () => renderer.dispose();
  }, [live, firstSubject]);
  useEffect(
    () => map?.show({ fabric, imported, metric, chosen, spotlight, palette }),
    [map, fabric, imported, metric, chosen, spotlight, palette],
  );
  useEffect(
    () => map?.hover(previewed === null ? null : { kind: "link", direction: previewed }),
    [map, previewed],
  );
  return { map, mapCanvas, hoverCanvas };
}

function usePointer(map: MapRenderer | null, fabric: Fabric) {
  const surface = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<Pointed | null>(null);
  useEffect(() => {
    const element = surface.current;
    if (!map || !element) return;
    const onPoint = (point: Pointed["point"] | null) => {
      const hit = point && map.hitAt(point);
      map.hover(hit);
      const area = { width: element.clientWidth, height: element.clientHeight };
      setPointed(point && hit && { fabric, hit, point, area });
    };
    return bindGestures(element, map, {
      onPoint,
      onClick(point) {
        const hit = map.hitAt(point);
        if (hit?.kind === "box") map.zoomBy(ZOOM_STEP ** 2, point.x);
        else chooseLink(hit && fabric.port(hit.direction));
        onPoint(null);
      },
    });
  }, [map, fabric]);
  return { surface, pointed: pointed?.fabric === fabric ? pointed : null };
}

export function MapView(props: Props) {
  const { fabric, live, status, metric, job } = props;
  const { map, mapCanvas, hoverCanvas } = useRenderer(props);
  const { surface, pointed } = usePointer(map, fabric);
  useSweeps(live);
  const now = useServerTime();
  const freshness = live.freshness(status);

  return (
    <section className="map-view" aria-label="Map">
      <div className="map-toolbar">
        {!status.imported && (
          <>
            <MetricChoice metric={metric} />
            <Legend metric={metric} />
          </>
        )}
        <span className="spacer" />
        <FreshnessLabel freshness={freshness} at={live.at} now={now} />
        <div className="zoom-buttons">
          <IconButton icon="minus" label="Zoom out" onClick={() => map?.zoomBy(1 / ZOOM_STEP)} />
          <IconButton icon="plus" label="Zoom in" onClick={() => map?.zoomBy(ZOOM_STEP)} />
          <IconButton icon="fit" label="Fit the whole fabric" onClick={() => map?.fit()} />
        </div>
      </div>
      <div className="map-area">
        <div
          ref={surface}
          className="map-surface"
          data-freshness={freshness}
          data-pointing={pointed?.hit.kind}
          tabIndex={0}
          role="application"
          aria-label={`Map of ${countOf(fabric.links.length, "link")}. Arrow keys pan, plus and minus zoom, 0 fits.`}
        >
          <canvas ref={mapCanvas} />
          <canvas ref={hoverCanvas} />
        </div>
        {job && (
          <button
            className="spotlight-chip"
            title="Show every job again"
            onClick={() => chooseJob(null)}
          >
            <span className="truncated">
              {job.end === null || status.imported
                ? "Links of job"
                : "Present load on the last links of job"}{" "}
              {job.id} {job.name}
            </span>
            <Icon name="close" />
          </button>
        )}
        {pointed && (
          <Tooltip pointed={pointed} load={status.imported ? null : live.loadOn(fabric)} />
        )}
      </div>
    </section>
  );
}
