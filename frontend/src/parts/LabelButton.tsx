import { api, bodyOf } from "../api/client";
import { useApi } from "../api/useApi";
import { FormButton } from "../ui/FormButton";

/** Sets a node's label. Without a GUID, it asks for one. */
export function LabelButton({
  guid,
  label,
  small,
}: {
  guid?: string;
  label: string;
  small?: boolean;
}) {
  const present = useApi("/labels", {}, { every: false }).data?.labels.find(
    (one) => one.guid === guid,
  );
  function send(field: (name: string) => string) {
    const params = { path: { guid: guid ?? field("guid") } };
    const body = { name: field("name") || null, host: field("host") || null };
    return bodyOf(api.PUT("/labels/{guid}", { params, body }));
  }
  return (
    <FormButton label={label} title="Label a node" action="Save" {...{ small, send }}>
      <label className="field">
        Node’s GUID
        <input
          name="guid"
          required
          disabled={guid !== undefined}
          defaultValue={guid}
          placeholder="0x0002c90300a1b2c3"
          autoComplete="off"
        />
      </label>
      <label className="field">
        Name
        <input
          name="name"
          defaultValue={present?.name ?? ""}
          placeholder="Shown in place of its description"
          autoComplete="off"
        />
      </label>
      <label className="field">
        Host
        <input
          name="host"
          defaultValue={present?.host ?? ""}
          placeholder="For an adapter: the host that it is in"
          autoComplete="off"
        />
      </label>
    </FormButton>
  );
}
