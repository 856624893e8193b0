import "./styles/theme.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queries";
import { takeTokenFromAddress } from "./api/session";
import { App } from "./app/App";
import { CrashScreen } from "./app/CrashScreen";
import { askEarly } from "./app/shownFabric";
import { startTheme } from "./app/theme";

const token = takeTokenFromAddress();
// A sign-in link pasted into a tab that already shows the dashboard loads no new page.
addEventListener("hashchange", () => {
  if (location.hash.includes("token=")) location.reload();
});
if (token === null) void askEarly();
startTheme();

createRoot(document.getElementById("root") ?? document.body).render(
  <CrashScreen>
    <QueryClientProvider client={queryClient}>
      <App linkToken={token} />
    </QueryClientProvider>
  </CrashScreen>,
);
