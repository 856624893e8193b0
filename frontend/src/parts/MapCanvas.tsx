import { useEffect, useRef, useState } from "react";
import { useTheme } from "../app/theme";
import type { Subject } from "../canvas/frame";
import { bindGestures, ZOOM_STEP } from "../canvas/gestures";
import { MapRenderer } from "../canvas/MapRenderer";
import type { Camera } from "../domain/camera";
import type { Direction } from "../domain/fabric";
import { countOf } from "../domain/format";
import type { Hit } from "../domain/hitTest";
import { IconButton } from "../ui/Icon";
import { Tooltip, type Pointed } from "./Tooltip";
import "./MapCanvas.css";

interface Props extends Omit<Subject, "palette"> {
  /** False for a past moment, which does not go stale. */
  isLive: boolean;
  /** A link that is pointed at in a list. */
  previewed?: Direction | null;
  /** It is part of a page that scrolls. */
  isInset?: boolean;
  firstCamera?: Camera | null;
  /** Told once the camera has come to rest. */
  onCamera?: (camera: Camera) => void;
  /** Null for empty space. */
  onChoose: (hit: Exclude<Hit, { kind: "bundle" }> | null) => void;
}

const CAMERA_REST_MS = 400;

function useRenderer(props: Props) {
  const { fabric, live, imported, metric, errors, hues, bands, spotlight, chosen } = props;
  const { previewed = null, onCamera } = props;
  const { palette } = useTheme();
  const mapCanvas = useRef<HTMLCanvasElement>(null);
  const hoverCanvas = useRef<HTMLCanvasElement>(null);
  const [map, setMap] = useState<MapRenderer | null>(null);
  const [isBundled, setBundled] = useState(false);
  const [first] = useState({ ...props, palette });

  useEffect(() => {
    if (!mapCanvas.current || !hoverCanvas.current) return;
    const renderer = new MapRenderer(
      mapCanvas.current,
      hoverCanvas.current,
      first,
      first.firstCamera ?? undefined,
    );
    let rest: { camera: Camera; timer: number } | undefined;
    renderer.onDrawn = (camera, bundled) => {
      setBundled(bundled);
      if (camera === rest?.camera) return;
      window.clearTimeout(rest?.timer);
      rest = { camera, timer: window.setTimeout(() => onCamera?.(camera), CAMERA_REST_MS) };
    };
    setMap(renderer);
    return () => {
      window.clearTimeout(rest?.timer);
      renderer.dispose();
    };
  }, [first, onCamera]);
  useEffect(
    () =>
      map?.show({
        fabric,
        live,
        imported,
        metric,
        errors,
        hues,
        bands,
        spotlight,
        chosen,
        palette,
      }),
    [map, fabric, live, imported, metric, errors, hues, bands, spotlight, chosen, palette],
  );
  useEffect(
    () => map?.hover(previewed === null ? null : { kind: "link", direction: previewed }),
    [map, previewed],
  );
  return { map, mapCanvas, hoverCanvas, isBundled };
}

function usePointer(map: MapRenderer | null, { fabric, onChoose, isInset = false }: Props) {
  const surface = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<Pointed | null>(null);
  useEffect(() => {
    const element = surface.current;
    if (!map || !element) return;
    const onPoint = (point: Pointed["point"] | null) => {
      const hit = point && map.hitAt(point);
      map.hover(hit);
      setPointed(
        point &&
          hit && {
            fabric,
            hit,
            point,
            area: { width: element.clientWidth, height: element.clientHeight },
          },
      );
    };
    return bindGestures(element, map, {
      sharesWheel: isInset,
      onPoint,
      onClick(point) {
        const hit = map.hitAt(point);
        if (hit?.kind === "bundle") map.zoomBy(ZOOM_STEP ** 2, point.x);
        else onChoose(hit);
        onPoint(null);
      },
    });
  }, [map, fabric, onChoose, isInset]);
  return { surface, pointed: pointed?.fabric === fabric ? pointed : null };
}

/** The drawn fabric, which pans and zooms. Its callbacks must keep their identity. */
export function MapCanvas(props: Props) {
  const { fabric, live, imported, errors, isLive } = props;
  const { map, mapCanvas, hoverCanvas, isBundled } = useRenderer(props);
  const { surface, pointed } = usePointer(map, props);
  return (
    <div className="map-area">
      <div
        ref={surface}
        className={isLive ? "map-surface live" : "map-surface"}
        data-pointing={pointed?.hit.kind}
        tabIndex={0}
        role="application"
        aria-label={`Map of ${countOf(fabric.links.length, "link")}. Arrow keys pan, plus and minus zoom, 0 fits.`}
      >
        <canvas ref={mapCanvas} />
        <canvas ref={hoverCanvas} />
      </div>
      <div className="map-corner">
        {isBundled && (
          <span className="caption">
            Links are bundled{!imported && ", with the worst drawn singly"}. Zoom in for more.
          </span>
        )}
        <IconButton icon="minus" label="Zoom out" onClick={() => map?.zoomBy(1 / ZOOM_STEP)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => map?.zoomBy(ZOOM_STEP)} />
        <IconButton icon="fit" label="Fit the whole fabric" onClick={() => map?.fit()} />
      </div>
      {pointed && <Tooltip {...{ pointed, live, imported, errors }} />}
    </div>
  );
}
