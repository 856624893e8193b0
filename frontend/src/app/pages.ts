import type { ComponentType } from "react";
import type { PageName } from "../domain/view";
import { HealthPage } from "../pages/admin/HealthPage";
import { SettingsPage } from "../pages/admin/SettingsPage";
import { AlertsPage } from "../pages/alerts/AlertsPage";
import { HostPage } from "../pages/devices/HostPage";
import { LinkPage } from "../pages/devices/LinkPage";
import { SwitchPage } from "../pages/devices/SwitchPage";
import { CablesPage } from "../pages/events/CablesPage";
import { ChangesPage } from "../pages/events/ChangesPage";
import { EventsPage } from "../pages/events/EventsPage";
import { JobPage } from "../pages/job/JobPage";
import { ComparePage } from "../pages/jobs/ComparePage";
import { JobsPage } from "../pages/jobs/JobsPage";
import { MapPage } from "../pages/map/MapPage";
import { OverviewPage } from "../pages/overview/OverviewPage";
import { onFabric } from "./watched";

export const PAGES: Record<PageName, ComponentType> = {
  overview: onFabric(OverviewPage),
  map: onFabric(MapPage),
  jobs: JobsPage,
  job: JobPage,
  compare: ComparePage,
  host: onFabric(HostPage),
  switch: onFabric(SwitchPage),
  link: onFabric(LinkPage),
  events: onFabric(EventsPage),
  alerts: AlertsPage,
  cables: onFabric(CablesPage),
  changes: onFabric(ChangesPage),
  health: HealthPage,
  settings: SettingsPage,
};

/** Those that a cluster user is not offered. */
export const STAFF_PAGES: readonly PageName[] = ["alerts", "health", "settings"];
