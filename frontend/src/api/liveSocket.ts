import type { LiveLoad } from "../domain/liveLoad";
import { apiRoot } from "./client";
import type { LiveMessage } from "./types";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8000;
/** A connection that died unannounced, as when a laptop sleeps, never reports closing. */
const LONGEST_SILENCE_MS = 60_000;

/** Feeds `live` from a fabric's WebSocket, reconnecting until the returned function is called. */
export function watchFabric(fabric: string, live: LiveLoad): () => void {
  const url = new URL("live", apiRoot);
  url.protocol = url.protocol.replace("http", "ws");
  url.searchParams.set("fabric", fabric);

  let socket: WebSocket;
  let timer: number | undefined;
  let retryMs = FIRST_RETRY_MS;

  function hangUp() {
    window.clearTimeout(timer);
    socket.onclose = null;
    socket.close();
  }

  function reconnectIn(milliseconds: number) {
    window.clearTimeout(timer);
    timer = window.setTimeout(() => {
      hangUp();
      connect();
    }, milliseconds);
  }

  function connect() {
    socket = new WebSocket(url);
    reconnectIn(LONGEST_SILENCE_MS);
    socket.onmessage = (event: MessageEvent<string>) => {
      retryMs = FIRST_RETRY_MS;
      reconnectIn(LONGEST_SILENCE_MS);
      live.apply(JSON.parse(event.data) as LiveMessage);
    };
    socket.onclose = () => {
      live.markDisconnected();
      // The jitter keeps many dashboards from returning at once after a restart.
      reconnectIn(retryMs * (0.5 + Math.random() / 2));
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    };
  }

  connect();
  return hangUp;
}
