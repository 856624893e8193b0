import type { ReplyOf } from "./client";
import type { components } from "./schema";

type Schemas = components["schemas"];

export type Basis = Schemas["Basis"];
export type Chassis = Schemas["Chassis"];
export type CompactTopology = Schemas["CompactTopology"];
export type FabricNode = Schemas["Node"];
export type FabricStatus = Schemas["Freshness"];
export type Footprint = Schemas["Footprint"];
export type Incident = Schemas["Event"];
export type Job = Schemas["Job"];
export type Link = Schemas["Link"];
export type LiveMessage = Schemas["LiveMessage"];
export type MpiProfile = Schemas["MpiProfile"];
export type Port = Schemas["Port"];
export type PortId = Schemas["PortId"];
export type PortJob = Schemas["PortJob"];
export type Silence = Schemas["Silence"];
export type Status = Schemas["Status"];
export type Topology = Omit<Schemas["Topology"], "hosts">;

export type Cable = ReplyOf<"/fabrics/{fabric}/cables">["cables"][number];
export type ListedJob = ReplyOf<"/jobs">["jobs"][number];
export type Matrix = ReplyOf<"/jobs/{id}/matrix">;
export type Report = ReplyOf<"/jobs/{id}/report">;
export type Tree = ReplyOf<"/fabrics/{fabric}/congestion">["trees"][number];
