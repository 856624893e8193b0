import type { LiveMessage } from "../api/types";
import type { Fabric } from "./fabric";

export const METRICS = ["utilization", "stall"] as const;

export type Metric = (typeof METRICS)[number];

export const METRIC_NAMES: Record<Metric, string> = { utilization: "Utilisation", stall: "Stall" };

/** Fractions by Direction. NaN is unknown. */
export type Load = Record<Metric, Float64Array>;

export type Freshness = "connecting" | "disconnected" | "unswept" | "stale" | "live";

const NOTHING_KNOWN: Load = { utilization: new Float64Array(), stall: new Float64Array() };
const LEAST_STALE_SECONDS = 10;
const MISSED_SWEEPS_UNTIL_STALE = 3;

/** The latest sweep of one fabric. It changes in place, and tells its subscribers. */
export class LiveLoad {
  topologyVersion: string | null = null;
  /** When the latest sweep began, in Unix seconds. */
  at: number | null = null;
  revision = 0;
  private load = NOTHING_KNOWN;
  private connection: "connecting" | "open" | "disconnected" = "connecting";
  private recentIntervals: number[] = [];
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
        utilization: Float64Array.from(message.utilization, (value) => value ?? NaN),
        stall: Float64Array.from(message.stall, (value) => value ?? NaN),
      };
    } else {
      message.indices.forEach((direction, k) => {
        this.load.utilization[direction] = message.utilization[k] ?? NaN;
        this.load.stall[direction] = message.stall[k] ?? NaN;
      });
      if (message.at !== null && this.at !== null && message.at > this.at) {
        this.recentIntervals = [...this.recentIntervals.slice(-2), message.at - this.at];
      }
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

  freshness(now: number): Freshness {
    if (this.connection !== "open") return this.connection;
    if (this.at === null) return "unswept";
    // The shortest, so that one outage is not mistaken for the collector's pace.
    const interval = this.recentIntervals.length > 0 ? Math.min(...this.recentIntervals) : 0;
    const limit = Math.max(LEAST_STALE_SECONDS, interval * MISSED_SWEEPS_UNTIL_STALE);
    return now - this.at > limit ? "stale" : "live";
  }

  private notify(): void {
    this.revision++;
    for (const listener of this.listeners) listener();
  }
}
