import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { hasStatus } from "../api/client";
import { queryClient, statusQuery } from "../api/queries";
import { signIn } from "../api/session";
import type { Status } from "../api/types";
import { usePolled } from "../api/usePolled";
import { Loading, Notice } from "../ui/Notice";
import { CrashScreen } from "./CrashScreen";
import { Header } from "./Header";
import { PAGES, STAFF_PAGES } from "./pages";
import { shownFabric } from "./shownFabric";
import { SignIn } from "./SignIn";
import { StaffOnly } from "./StaffOnly";
import { useView } from "./useView";
import { Watching } from "./watched";
import "./App.css";

export function App({ linkToken }: { linkToken: string | null }) {
  const session = useMutation({
    mutationFn: signIn,
    onSuccess() {
      // What an earlier session fetched may not be this one's to see.
      queryClient.removeQueries({
        type: "inactive",
        predicate: ({ queryKey }) => queryKey[0] !== "status",
      });
      return queryClient.refetchQueries({ queryKey: statusQuery.queryKey });
    },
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
  const view = useView();
  const names = status.fabrics.map(({ name }) => name);
  const fabric = shownFabric(view, status);
  const shown = status.fabrics.find(({ name }) => name === fabric);
  const Page = PAGES[view.page];

  const shell = (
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
      <main>
        {shown || fabric === undefined ? (
          <CrashScreen key={view.page}>
            {STAFF_PAGES.includes(view.page) ? (
              <StaffOnly>
                <Page />
              </StaffOnly>
            ) : (
              <Page />
            )}
          </CrashScreen>
        ) : (
          <Notice title={`There is no fabric named “${fabric}”`}>
            <p>
              <a href="./">Open the default view</a>
            </p>
          </Notice>
        )}
      </main>
    </div>
  );
  if (!shown) return shell;
  return (
    <Watching key={shown.name} status={shown}>
      {shell}
    </Watching>
  );
}
