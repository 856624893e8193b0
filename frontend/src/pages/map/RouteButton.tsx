import { useId, useState } from "react";
import { focusOn, useView } from "../../app/useView";
import type { Fabric } from "../../domain/fabric";
import { railsOf } from "../../domain/rails";
import { Dialog } from "../../ui/Dialog";
import { Icon } from "../../ui/Icon";

const MOST_SUGGESTIONS = 12;

export function RouteButton({ fabric }: { fabric: Fabric }) {
  const view = useView();
  const [isOpen, setOpen] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  function show(field: (name: string) => string) {
    const [source, target] = [field("source"), field("target")];
    const missing = [source, target].find((host) => railsOf(fabric, host).length === 0);
    if (missing !== undefined) {
      setError(new Error(`No host “${missing}” has a link up on this fabric.`));
      return;
    }
    focusOn({ source, target });
    close();
  }
  function close() {
    setOpen(false);
    setError(null);
  }
  return (
    <>
      <button className="button" onClick={() => setOpen(true)}>
        <Icon name="route" /> Route
      </button>
      {isOpen && (
        <Dialog
          title="Route between two hosts"
          action="Show"
          onSubmit={show}
          onClose={close}
          error={error}
        >
          <HostField fabric={fabric} name="source" label="From" first={view.source ?? view.host} />
          <HostField fabric={fabric} name="target" label="To" first={view.target} />
        </Dialog>
      )}
    </>
  );
}

function HostField({
  fabric,
  name,
  label,
  first,
}: {
  fabric: Fabric;
  name: string;
  label: string;
  first: string | null;
}) {
  const [text, setText] = useState(first ?? "");
  const list = useId();
  const hosts = new Set(fabric.nodes.flatMap(({ host }) => (host?.startsWith(text) ? host : [])));
  return (
    <label className="field">
      {label}
      <input
        name={name}
        list={list}
        required
        autoComplete="off"
        placeholder="A host, or an adapter’s GUID"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <datalist id={list}>
        {[...hosts].slice(0, MOST_SUGGESTIONS).map((host) => (
          <option key={host} value={host} />
        ))}
      </datalist>
    </label>
  );
}
