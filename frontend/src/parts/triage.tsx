import { api, bodyOf } from "../api/client";
import { serverTime } from "../api/clock";
import type { Incident, PortId, Silence } from "../api/types";
import { useWatch } from "../app/watched";
import { formatTerm } from "../domain/format";
import { DAY, HOUR } from "../domain/timeRange";
import { ActionButton, FormButton } from "../ui/FormButton";

const ACKNOWLEDGEMENT = "/fabrics/{fabric}/events/{event}/acknowledgement";
const LENGTHS = {
  "1 hour": HOUR,
  "4 hours": 4 * HOUR,
  "1 day": DAY,
  "1 week": 7 * DAY,
  "30 days": 30 * DAY,
};

function CommentField() {
  return (
    <label className="field">
      Comment
      <input
        name="comment"
        autoComplete="off"
        placeholder="For the others, such as a ticket’s number"
      />
    </label>
  );
}

/** Acknowledges those that are not yet, or takes it back if all are. */
export function AcknowledgeButton({ events }: { events: Incident[] }) {
  const paramsOf = ({ fabric, id }: Incident) => ({ path: { fabric, event: id } });
  const unseen = events.filter(({ acknowledged }) => !acknowledged);
  if (unseen.length === 0) {
    const withdraw = (event: Incident) =>
      bodyOf(api.DELETE(ACKNOWLEDGEMENT, { params: paramsOf(event) }));
    return <ActionButton label="Unacknowledge" send={() => Promise.all(events.map(withdraw))} />;
  }
  const acknowledge = (comment: string) =>
    Promise.all(
      unseen.map((event) =>
        bodyOf(api.PUT(ACKNOWLEDGEMENT, { params: paramsOf(event), body: { comment } })),
      ),
    );
  return (
    <FormButton
      small
      label="Acknowledge"
      title="Acknowledge"
      send={(field) => acknowledge(field("comment"))}
    >
      {unseen.map(({ id, message }) => (
        <p key={id} className="muted">
          {message}
        </p>
      ))}
      <CommentField />
    </FormButton>
  );
}

interface SilenceProps {
  fabric: string;
  port?: PortId | null;
  kind?: string;
  /** An alert's rule, and the id of its job. */
  rule?: string;
  job?: string;
  host?: string;
  /** In a page's heading rather than a table. */
  large?: boolean;
}

export function SilenceButton({ fabric, port, kind, rule, job, host, large }: SilenceProps) {
  const node = useWatch()?.fabric?.labelOf(port?.guid ?? "") ?? port?.guid;
  const link = `the link at ${node} port ${port?.port}`;
  const ofKind = `“${formatTerm(kind ?? "")}”`;
  const choices: [applies: unknown, words: string, scope: Partial<Silence>][] = [
    [port?.port && rule, `“${rule}” on ${link}`, { ...port, rule }],
    [job && rule, `“${rule}” for job ${job}`, { job, rule }],
    [job, `Every alert for job ${job}`, { job }],
    [port?.port && kind, `${ofKind} on ${link}`, { ...port, kind }],
    [port?.port, `Everything on ${link}`, { ...port }],
    [host, `Everything on host ${host}`, { host }],
    [port, `Everything on ${node}`, { guid: port?.guid }],
    [kind, `${ofKind} anywhere in ${fabric}`, { kind }],
    [rule, `“${rule}” anywhere in ${fabric}`, { rule }],
    [true, `Everything in ${fabric}`, {}],
  ];
  const offered = choices.filter(([applies]) => applies);

  function send(field: (name: string) => string) {
    const scope = offered[Number(field("scope"))]?.[2];
    const until = Math.round(serverTime()) + Number(field("length"));
    return bodyOf(
      api.POST("/silences", { body: { ...scope, fabric, until, comment: field("comment") } }),
    );
  }
  return (
    <FormButton small={!large} label="Silence" title="Silence events and alerts" send={send}>
      <p className="muted">
        They are still recorded. Silenced alerts are not sent, and silenced events do not count
        against the fabric’s health.
      </p>
      <label className="field">
        What
        <select name="scope">
          {offered.map(([, words], index) => (
            <option key={words} value={index}>
              {words}
            </option>
          ))}
        </select>
      </label>
      <label className="field">
        For
        <select name="length" defaultValue={DAY}>
          {Object.entries(LENGTHS).map(([words, seconds]) => (
            <option key={words} value={seconds}>
              {words}
            </option>
          ))}
        </select>
      </label>
      <CommentField />
    </FormButton>
  );
}
