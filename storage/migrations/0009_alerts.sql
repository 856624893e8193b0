-- A silence with either of these covers alerts alone.
ALTER TABLE silences
  ADD rule text,
  ADD job text;

-- Those that have fired.
CREATE TABLE alerts (
  id text PRIMARY KEY,
  rule text NOT NULL,
  scope text NOT NULL,
  severity text NOT NULL,
  labels text[] NOT NULL,  -- NAME=VALUE.
  message text NOT NULL,
  fabric text NOT NULL,
  port text,  -- GUID/PORT, as is `peer`.
  peer text,
  node text NOT NULL,
  job_cluster text,
  job text,
  job_attempt bigint,
  job_user text NOT NULL,
  hosts text[] NOT NULL,
  metric text NOT NULL,
  threshold double precision,
  above boolean,
  value double precision,
  worst double precision,
  since timestamptz NOT NULL,
  fired timestamptz NOT NULL,
  ended timestamptz,
  ending text,
  announced boolean NOT NULL,  -- It has fired outside any silence.
  told_firing text[] NOT NULL,  -- Receivers, each by its kind and a digest of its URL.
  told_ending text[] NOT NULL,
  settled boolean NOT NULL  -- It has ended, and no receiver is owed word of it.
);
CREATE INDEX ON alerts (fired);
CREATE INDEX ON alerts (fired) WHERE NOT settled;
