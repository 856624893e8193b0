import { useIsStaff } from "../api/useRole";
import type { PageName } from "../domain/view";
import { SearchBox } from "../parts/SearchBox";
import { IconButton } from "../ui/Icon";
import { Link } from "../ui/Link";
import { Account } from "./Account";
import { Freshness } from "./Freshness";
import { STAFF_PAGES } from "./pages";
import { toggleTheme, useTheme } from "./theme";
import { navigate, useView } from "./useView";

interface Props {
  fabrics: string[];
  fabric: string | undefined;
  version: string;
}

const SECTIONS: Partial<Record<PageName, string>> = {
  overview: "Overview",
  map: "Map",
  jobs: "Jobs",
  events: "Events",
  alerts: "Alerts",
  cables: "Cables",
  changes: "Changes",
  health: "System",
  settings: "Settings",
};

/** The section that a page belongs to, if it is not one itself. */
const PARENTS: Partial<Record<PageName, PageName>> = {
  job: "jobs",
  compare: "jobs",
  host: "map",
  switch: "map",
  link: "map",
};

export function Header({ fabrics, fabric, version }: Props) {
  const { page } = useView();
  const section = PARENTS[page] ?? page;
  const isDark = useTheme().theme === "dark";
  const isStaff = useIsStaff();
  const offered = (Object.keys(SECTIONS) as PageName[]).filter(
    (name) => isStaff || !STAFF_PAGES.includes(name),
  );
  return (
    <header className="header">
      <Link className="brand" to={{ page: "overview", range: null }} title={`Weft ${version}`}>
        <img src="weft.svg" alt="" width={24} height={24} />
        Weft
      </Link>
      <nav aria-label="Pages">
        {offered.map((name) => (
          <Link
            key={name}
            to={{ page: name, range: null }}
            aria-current={name === section ? "page" : undefined}
          >
            {SECTIONS[name]}
          </Link>
        ))}
      </nav>
      <span className="spacer" />
      <SearchBox
        label="Search"
        placeholder="Host, switch, GUID, LID, job, user"
        shortcut="/"
        onChoose={({ view }) => navigate(view)}
      />
      {fabric !== undefined && (
        <select
          aria-label="Fabric"
          title="Fabric"
          value={fabric}
          onChange={(event) => navigate({ page: section, fabric: event.target.value })}
        >
          {!fabrics.includes(fabric) && <option disabled>{fabric}</option>}
          {fabrics.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      )}
      <Freshness />

      <IconButton
        icon={isDark ? "sun" : "moon"}
        label={isDark ? "Use the light theme" : "Use the dark theme"}
        onClick={toggleTheme}
      />
      <Account />
    </header>
  );
}
