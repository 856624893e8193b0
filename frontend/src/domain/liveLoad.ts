import type { FabricStatus, LiveMessage } from "../api/types";
import type { Fabric } from "./fabric";

export const METRICS = ["utilization", "stall"] as const;

export type Metric = (typeof METRICS)[number];

export const METRIC_NAMES: Record<Metric, string> = { utilization: "Utilisation", stall: "Stall" };

/** Fractions by Direction. NaN is unknown. */
export type Load = Record<Metric, Float64Array>;

export type Freshness = "connecting" | "disconnected" | "imported" | "unswept" | "stale" | "live";

const NOTHING_KNOWN: Load = { utilization: new Float64Array(), stall: new Float64Array() };

function fractionsOf(values: (number | null)[]): Float64Array {
  const fractions = new Float64Array(values.length);
  for (let index = 0; index < values.length; index++) fractions[index] = values[index] ?? NaN;
  return fractions;
}

/** The latest sweep of one fabric. It changes in place, and tells its subscribers. */
export class LiveLoad {
  topologyVersion: string | null = null;
  /** When the latest sweep began, in Unix seconds. */
  at: number | null = null;
  revision = 0;
  private load = NOTHING_KNOWN;
  private connection: "connecting" | "open" | "disconnected" = "connecting";
  private readonly listeners = new Set<() => void>();

  constructor(readonly fabricName: string) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  apply(message: LiveMessage): void {
    if (message.type === "snapshot") {
      this.topologyVersion = message.topology_version;
      this.load = {
        utilization: fractionsOf(message.utilization),
        stall: fractionsOf(message.stall),
      };
    } else {
      let direction = -1;
      message.skips.forEach((skipped, k) => {
        direction += skipped + 1;
        this.load.utilization[direction] = message.utilization[k] ?? NaN;
        this.load.stall[direction] = message.stall[k] ?? NaN;
      });
    }
    this.at = message.at;
    this.connection = "open";
    this.notify();
  }

  markDisconnected(): void {
    this.connection = "disconnected";
    this.notify();
  }

  /** Empty for another version of the topology, whose indices mean other links. */
  loadOn(fabric: Fabric): Load {
    return fabric.version === this.topologyVersion ? this.load : NOTHING_KNOWN;
  }

  freshness({
    imported,
    stale,
    last_sweep: judged,
  }: Pick<FabricStatus, "imported" | "stale" | "last_sweep">): Freshness {
    if (this.connection !== "open") return this.connection;
    if (imported) return "imported";
    if (this.at === null) return "unswept";
    // The status is polled, so the socket may have brought a sweep that it has not seen.
    return stale && judged !== null && this.at <= judged.at ? "stale" : "live";
  }

  private notify(): void {
    this.revision++;
    for (const listener of this.listeners) listener();
  }
}
