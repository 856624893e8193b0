import { useMutation } from "@tanstack/react-query";
import { signOut } from "../api/session";
import { IconButton } from "../ui/Icon";
import { toggleTheme, useTheme } from "./theme";
import { navigate } from "./useView";

interface Props {
  fabrics: string[];
  fabric: string | undefined;
  version: string;
}

export function Header({ fabrics, fabric, version }: Props) {
  const isDark = useTheme().theme === "dark";
  // Reloading drops everything that the session had fetched.
  const leave = useMutation({ mutationFn: signOut, onSuccess: () => location.reload() });
  return (
    <header className="header">
      <a className="brand" href="./" title={`Weft ${version}`}>
        <img src="weft.svg" alt="" width={24} height={24} />
        Weft
      </a>
      {fabrics.length > 0 && (
        <label className="fabric-choice">
          <span className="muted">Fabric</span>
          <select
            value={fabric}
            onChange={(event) => navigate({ fabric: event.target.value, link: null })}
          >
            {fabric !== undefined && !fabrics.includes(fabric) && (
              <option disabled>{fabric}</option>
            )}
            {fabrics.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
      )}
      <span className="spacer" />
      {leave.isError && (
        <span className="problem" role="alert">
          Still signed in: {leave.error.message}
        </span>
      )}
      <IconButton
        icon={isDark ? "sun" : "moon"}
        label={isDark ? "Use the light theme" : "Use the dark theme"}
        onClick={toggleTheme}
      />
      <IconButton icon="leave" label="Sign out" onClick={() => leave.mutate()} />
    </header>
  );
}
