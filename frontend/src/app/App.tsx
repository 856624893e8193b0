import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { hasStatus } from "../api/client";
import { queryClient, statusQuery } from "../api/queries";
import { signIn } from "../api/session";
import type { Status } from "../api/types";
import { usePolled } from "../api/usePolled";
import { MapPage } from "../pages/map/MapPage";
import { Loading, Notice } from "../ui/Notice";
import { Header } from "./Header";
import { SignIn } from "./SignIn";
import { useView } from "./useView";
import "./App.css";

export function App({ linkToken }: { linkToken: string | null }) {
  const session = useMutation({
    mutationFn: signIn,
    onSuccess: () => queryClient.refetchQueries({ queryKey: statusQuery.queryKey }),
  });
  const { mutate } = session;
  useEffect(() => {
    if (linkToken !== null) mutate(linkToken);
  }, [linkToken, mutate]);

  // Asking before the link's token is traded would only earn a 401.
  const enabled = linkToken === null || session.isSuccess || session.isError;
  const { data: status, failure } = usePolled({ ...statusQuery, enabled });
  if (hasStatus(failure, 401) || hasStatus(failure, 403)) {
    return <SignIn onSubmit={mutate} isPending={session.isPending} error={session.error} />;
  }
  if (status) return <Shell status={status} failure={failure} />;
  if (!failure) return <Loading what="Weft" />;
  return (
    <Notice tone="error" title="Cannot reach Weft">
      <p>{failure.message} This page keeps trying.</p>
    </Notice>
  );
}

function Shell({ status, failure }: { status: Status; failure: Error | null }) {
  const names = status.fabrics.map(({ name }) => name);
  // Importing a file must not take the front page from a fabric that is watched.
  const fabric =
    useView().fabric ?? status.fabrics.find(({ imported }) => !imported)?.name ?? names[0];
  const shown = status.fabrics.find(({ name }) => name === fabric);
  useEffect(() => {
    document.title = fabric === undefined ? "Weft" : `${fabric} · Weft`;
  }, [fabric]);

  return (
    <div className="shell">
      <Header fabrics={names} fabric={fabric} version={status.version} />
      {failure && (
        <p className="banner" role="alert">
          {failure.message} This page keeps trying.
        </p>
      )}
      {!failure && !status.database.ok && (
        <p className="banner" role="alert">
          The database is unavailable, so jobs and history may be missing. {status.database.error}
        </p>
      )}
      {fabric === undefined ? (
        <NoFabrics />
      ) : shown ? (
        <MapPage key={fabric} status={shown} />
      ) : (
        <Notice title={`There is no fabric named “${fabric}”`}>
          <p>
            <a href="./">Open the default view</a>
          </p>
        </Notice>
      )}
    </div>
  );
}

function NoFabrics() {
  const server = new URL(".", document.baseURI).href.replace(/\/$/, "");
  return (
    <Notice title="No fabric has reported yet">
      <p>
        Start a collector on a host with an InfiniBand adapter. Give it a copy of{" "}
        <code>ingest.token</code> from weftd’s state directory.
      </p>
      <pre>{`weft-collector --fabric main --state-dir /var/lib/weft-collector \\\n  --server ${server} --token-file ingest.token`}</pre>
      <p>The map appears after its first sweep. Or import the cabling alone, with no collector:</p>
      <pre>{`ibnetdiscover > main.topo\nweft import --fabric main main.topo \\\n  --server ${server} --token-file admin.token`}</pre>
      <p>
        To look around without hardware, run <code>./run demo</code>.
      </p>
    </Notice>
  );
}
