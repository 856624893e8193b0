import type { components } from "./schema";

type Schemas = components["schemas"];

export type Basis = Schemas["Basis"];
export type Chassis = Schemas["Chassis"];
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
export type Series = Schemas["Series"];
export type Status = Schemas["Status"];
export type Topology = Schemas["Topology"];
