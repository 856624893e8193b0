import { Notice } from "../ui/Notice";

/** What an empty installation should start next. */
export function FirstSteps() {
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
