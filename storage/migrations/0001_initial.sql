-- GUIDs are text in the API's spelling: real ones do not fit a bigint.

CREATE FUNCTION unix_ms(timestamptz) RETURNS bigint LANGUAGE sql IMMUTABLE
  RETURN (extract(epoch FROM $1) * 1000)::bigint;

-- The numbers of the batches that have been committed from each run of each sender.
CREATE TABLE senders (
  id text PRIMARY KEY,
  committed int8multirange NOT NULL,
  last_seen timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE fabrics (
  name text PRIMARY KEY
);

-- The moments at which a fabric's topology was seen whole, changed or not.
CREATE TABLE discoveries (
  fabric text NOT NULL REFERENCES fabrics,
  at timestamptz NOT NULL,
  PRIMARY KEY (fabric, at)
);

-- A row each time that a node or one of its links changed. It holds until the node's next row.
CREATE TABLE node_versions (
  fabric text NOT NULL REFERENCES fabrics,
  guid text NOT NULL,
  since timestamptz NOT NULL,
  node jsonb,  -- Null: the node had gone.
  PRIMARY KEY (fabric, guid, since)
);

-- A row each time that a switch's table was found changed.
CREATE TABLE forwarding_tables (
  fabric text NOT NULL REFERENCES fabrics,
  switch_guid text NOT NULL,
  since timestamptz NOT NULL,
  last_read timestamptz NOT NULL,
  ports bytea NOT NULL,  -- A zstd frame around one port number for each LID.
  PRIMARY KEY (fabric, switch_guid, since)
);

-- (cluster, id, attempt) is not unique: a scheduler's ids start over.
CREATE TABLE jobs (
  serial bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  cluster text NOT NULL,
  id text NOT NULL,
  attempt bigint NOT NULL,
  name text NOT NULL,
  user_name text NOT NULL,
  uid bigint,
  account text NOT NULL,
  partition text NOT NULL,
  hosts text[] NOT NULL,
  host_keys text[] NOT NULL,  -- In lower case and without domains, for searching.
  started timestamptz NOT NULL,
  ended timestamptz,
  state text NOT NULL,
  state_confirmed boolean NOT NULL,
  scheduled boolean NOT NULL,
  simulated boolean NOT NULL
);
CREATE INDEX ON jobs (id);
CREATE INDEX ON jobs (started, serial);
CREATE INDEX ON jobs (user_name, started);
CREATE INDEX ON jobs (started) WHERE ended IS NULL;
CREATE INDEX ON jobs USING gin (host_keys);

-- What the ranks of one launch did on one host during one period.
CREATE TABLE node_reports (
  job bigint NOT NULL,
  period_start timestamptz NOT NULL,
  period_end timestamptz NOT NULL,
  report bytea NOT NULL
) PARTITION BY RANGE (period_end);
CREATE INDEX ON node_reports (period_end);
CREATE INDEX ON node_reports (job, period_end);

-- The sum of those reports.
CREATE TABLE node_totals (
  job bigint NOT NULL REFERENCES jobs,
  step text NOT NULL,
  host text NOT NULL,
  period_end timestamptz NOT NULL,
  running_ranks integer NOT NULL,
  lost_ranks integer NOT NULL,
  report bytea NOT NULL,
  ranks integer NOT NULL,
  PRIMARY KEY (job, step, host)
) WITH (fillfactor = 70);
