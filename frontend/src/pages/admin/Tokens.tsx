import { useState } from "react";
import { api, bodyOf, type ReplyOf } from "../../api/client";
import { serverTime } from "../../api/clock";
import { useApi } from "../../api/useApi";
import { DAY } from "../../domain/timeRange";
import { timeColumn } from "../../ui/columns";
import { FormButton } from "../../ui/FormButton";
import { Await } from "../../ui/Notice";
import { Card, chosenOf } from "../../ui/Page";
import { Table, type Column } from "../../ui/Table";

type Token = ReplyOf<"/tokens">["tokens"][number];
type NewToken = Token & { token: string };

const ROLES: Record<Token["role"], string> = {
  viewer: "Viewer: sees everything",
  user: "User: sees the fabric and one person’s jobs",
  admin: "Admin: also changes things",
  metrics: "Metrics: scrapes /metrics",
  ingest: "Ingest: sends, and cannot read",
};
const LIVES = { "1 day": DAY, "30 days": 30 * DAY, "1 year": 365 * DAY, "Until it is revoked": 0 };

function RevokeButton({ token: { name, file } }: { token: Token }) {
  const send = () => bodyOf(api.DELETE("/tokens/{name}", { params: { path: { name } } }));
  return (
    <FormButton
      small
      label={file ? "Replace" : "Revoke"}
      title={`${file ? "Replace" : "Revoke"} “${name}”`}
      send={send}
    >
      <p>
        Whatever uses it is refused from then on, and its sessions end.
        {file && (
          <>
            {" "}
            weftd writes a new one to <code>{name}.token</code>.
          </>
        )}
      </p>
    </FormButton>
  );
}

const COLUMNS: Column<Token>[] = [
  { name: "Name", value: ({ name }) => name },
  { name: "Role", value: ({ role }) => role },
  { name: "User", value: ({ user }) => user ?? "" },
  timeColumn("Made", ({ created }) => created),
  {
    name: "By",
    value: ({ created_by, file }) => (file ? "weftd, in its state directory" : created_by),
  },
  neverOr(timeColumn("Expires", ({ expires }) => expires)),
  { name: "Actions", cell: (token) => <RevokeButton token={token} /> },
];

function neverOr(column: Column<Token>): Column<Token> {
  return {
    ...column,
    kind: "text",
    cell: (token) => (token.expires === null ? "never" : column.cell?.(token)),
  };
}

function NewTokenButton({ onMade }: { onMade: (token: NewToken) => void }) {
  const [role, setRole] = useState<Token["role"]>("viewer");
  async function send(field: (name: string) => string) {
    const life = Number(field("life"));
    const body = {
      name: field("name"),
      role,
      user: field("user") || null,
      expires: life === 0 ? null : Math.round(serverTime()) + life,
    };
    onMade(await bodyOf(api.POST("/tokens", { body })));
  }
  return (
    <FormButton small label="Make a token" title="Make a token" action="Make" send={send}>
      <label className="field">
        Name
        <input name="name" required autoComplete="off" placeholder="Who or what will use it" />
      </label>
      <label className="field">
        Role
        <select value={role} onChange={(event) => setRole(chosenOf(ROLES, event.target.value))}>
          {Object.entries(ROLES).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      </label>
      {role === "user" && (
        <label className="field">
          User
          <input
            name="user"
            required
            autoComplete="off"
            placeholder="As the scheduler knows them"
          />
        </label>
      )}
      <label className="field">
        Lasts
        <select name="life" defaultValue={30 * DAY}>
          {Object.entries(LIVES).map(([words, seconds]) => (
            <option key={words} value={seconds}>
              {words}
            </option>
          ))}
        </select>
      </label>
    </FormButton>
  );
}

export function Tokens() {
  const answer = useApi("/tokens", {});
  const [made, setMade] = useState<NewToken | null>(null);
  return (
    <>
      {made && (
        <Card
          title={`The token “${made.name}”`}
          note="copy it now: it is not shown again"
          tools={
            <button className="button small" onClick={() => setMade(null)}>
              Done
            </button>
          }
        >
          <input
            aria-label="New token"
            readOnly
            autoFocus
            value={made.token}
            onFocus={(event) => event.target.select()}
          />
        </Card>
      )}
      <Card title="Tokens" tools={<NewTokenButton onMade={setMade} />}>
        <Await answer={answer} what="the tokens">
          {({ tokens }) => (
            <Table
              label="Tokens"
              columns={COLUMNS}
              rows={tokens}
              rowKey={({ name }) => name}
              empty="None."
            />
          )}
        </Await>
      </Card>
    </>
  );
}
