-- GUIDs are text in the API's spelling: real ones do not fit a bigint.

CREATE FUNCTION unix_ms(timestamptz) RETURNS bigint LANGUAGE sql IMMUTABLE
  RETURN (extract(epoch FROM $1) * 1000)::bigint;

-- Samples and reports are partitioned by UTC day, so that old ones can be dropped whole.
CREATE FUNCTION add_partitions(day date) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  parent text;
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('weft partitions'));
  FOREACH parent IN ARRAY ARRAY['sweeps', 'counter_blocks', 'node_reports'] LOOP
    EXECUTE format('CREATE TABLE IF NOT EXISTS %I PARTITION OF %I FOR VALUES FROM (%L) TO (%L)',
      parent || to_char(day, '_YYYYMMDD'), parent,
      day::timestamp AT TIME ZONE 'UTC', (day + 1)::timestamp AT TIME ZONE 'UTC');
  END LOOP;
END
$$;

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

CREATE TABLE sweeps (
  fabric text NOT NULL,
  started timestamptz NOT NULL,
  microseconds bigint NOT NULL,
  ports bigint NOT NULL,
  failed bigint NOT NULL,
  PRIMARY KEY (fabric, started)
) PARTITION BY RANGE (started);

-- One shard of ports during one window. Samples that arrive late make a further block.
CREATE TABLE counter_blocks (
  fabric text NOT NULL,
  shard integer NOT NULL,
  window_start timestamptz NOT NULL,
  block bytea NOT NULL
) PARTITION BY RANGE (window_start);
CREATE INDEX ON counter_blocks (fabric, shard, window_start);
CREATE INDEX ON counter_blocks (fabric, window_start);

-- Blocks of a single sweep, which wait here until their window is over and they are merged.
CREATE TABLE staged_blocks (LIKE counter_blocks)
  WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX ON staged_blocks (fabric, shard, window_start);

-- Blocks are compressed already.
ALTER TABLE counter_blocks ALTER block SET STORAGE EXTERNAL;
ALTER TABLE staged_blocks ALTER block SET STORAGE EXTERNAL;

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
