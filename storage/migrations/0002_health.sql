ALTER TABLE discoveries
  ADD manager_guid text,
  ADD manager_lid integer,
  ADD imported boolean NOT NULL DEFAULT false;

CREATE TABLE events (
  fabric text NOT NULL,
  kind text NOT NULL,
  subject text NOT NULL,  -- GUID/PORT, as are `port` and `peer`.
  at timestamptz NOT NULL,
  last_seen timestamptz NOT NULL,
  ended timestamptz,  -- Null while an incident is open.
  severity text NOT NULL,
  port text,
  peer text,
  hosts text[] NOT NULL,
  host_keys text[] NOT NULL,
  message text NOT NULL,
  value double precision,
  held_against double precision,
  cause text NOT NULL,
  PRIMARY KEY (at, fabric, kind, subject)
);
CREATE INDEX ON events (ended);
CREATE INDEX ON events USING gin (host_keys);

-- The jobs whose traffic crossed a link while it had an incident.
CREATE TABLE link_jobs (
  fabric text NOT NULL,
  link text NOT NULL,  -- Its lower end.
  cluster text NOT NULL,
  id text NOT NULL,
  attempt bigint NOT NULL,
  last_seen timestamptz NOT NULL,
  PRIMARY KEY (fabric, link, cluster, id, attempt)
);

CREATE TABLE labels (
  guid text PRIMARY KEY,
  name text NOT NULL,
  host text NOT NULL
);

CREATE TABLE acknowledgements (
  fabric text NOT NULL,
  event text NOT NULL,  -- Its id in the API.
  at timestamptz NOT NULL,
  comment text NOT NULL,
  PRIMARY KEY (fabric, event)
);

-- A matcher that is null fits everything.
CREATE TABLE silences (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  since timestamptz NOT NULL,
  until timestamptz NOT NULL,
  fabric text,
  kind text,
  host text,
  guid text,
  port integer,
  comment text NOT NULL
);

CREATE TABLE thresholds (
  counter text PRIMARY KEY,
  per_hour bigint NOT NULL
);
