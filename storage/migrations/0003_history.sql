-- Tables that grow with time are partitioned by it, and belong to a tier. Retention drops a tier's
-- oldest partitions.
CREATE TABLE partitioned_tables (
  name text PRIMARY KEY,
  tier text NOT NULL CHECK (tier IN ('raw', 'minute', 'hour', 'reports')),
  period interval NOT NULL
);

CREATE VIEW partitions AS
SELECT t.tier, t.name AS parent, c.oid::regclass AS partition,
  bounds[1]::timestamptz AS starts, bounds[2]::timestamptz AS ends
FROM partitioned_tables t
JOIN pg_inherits i ON i.inhparent = ('weft.' || t.name)::regclass
JOIN pg_class c ON c.oid = i.inhrelid,
  regexp_match(pg_get_expr(c.relpartbound, c.oid), $$FROM \('(.*)'\) TO \('(.*)'\)$$) AS bounds;

-- Attaching a table, unlike creating a partition, does not wait for the parent's readers.
CREATE FUNCTION add_partitions(of_tier text, at timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  parent partitioned_tables;
  starts timestamptz;
  child text;
BEGIN
  FOR parent IN SELECT * FROM partitioned_tables WHERE tier = of_tier ORDER BY name LOOP
    starts := date_bin(parent.period, at, 'epoch');
    child := parent.name || to_char(starts AT TIME ZONE 'UTC', '_YYYYMMDD_HH24');
    CONTINUE WHEN to_regclass(child) IS NOT NULL;
    PERFORM pg_advisory_xact_lock(hashtext('weft partitions'));
    CONTINUE WHEN EXISTS (
      SELECT FROM pg_class WHERE relname = child AND relnamespace = 'weft'::regnamespace);
    EXECUTE format('CREATE TABLE %I (LIKE %I INCLUDING STORAGE INCLUDING CONSTRAINTS)',
      child, parent.name);
    EXECUTE format('ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
      parent.name, child, starts, starts + extract(epoch FROM parent.period) * interval '1 second');
  END LOOP;
END
$$;

-- What a tier held of earlier times has been dropped.
CREATE TABLE horizons (
  tier text PRIMARY KEY,
  kept_from timestamptz NOT NULL
);

CREATE TABLE sweeps (
  fabric text NOT NULL,
  started timestamptz NOT NULL,
  microseconds bigint NOT NULL,
  ports bigint NOT NULL,
  failed bigint NOT NULL,
  interval_ms bigint NOT NULL,
  PRIMARY KEY (fabric, started)
) PARTITION BY RANGE (started);

-- A fabric's ports are shared out among 2^bits shards. The number only grows.
CREATE TABLE shardings (
  fabric text PRIMARY KEY,
  bits integer NOT NULL
);

-- One shard of ports during one minute. Samples that arrive late make a further block.
CREATE TABLE counter_blocks (
  window_start timestamptz NOT NULL,
  shard integer NOT NULL,
  period_ms integer NOT NULL,  -- The longest from one of its sweeps to when the next was due.
  fabric text NOT NULL,
  block bytea NOT NULL
) PARTITION BY RANGE (window_start);
ALTER TABLE counter_blocks ALTER block SET STORAGE EXTERNAL;  -- It is compressed already.
CREATE INDEX ON counter_blocks (fabric, shard, window_start);

-- Blocks of a single sweep, which wait here until their minute is over and they are merged.
CREATE TABLE staged_blocks (LIKE counter_blocks INCLUDING STORAGE)
  WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX ON staged_blocks (fabric, shard, window_start);

-- The rollups of one shard of ports during one minute, and during one hour.
CREATE TABLE minute_blocks (
  window_start timestamptz NOT NULL,
  shard integer NOT NULL,
  fabric text NOT NULL,
  block bytea NOT NULL
) PARTITION BY RANGE (window_start);
ALTER TABLE minute_blocks ALTER block SET STORAGE EXTERNAL;
CREATE INDEX ON minute_blocks (fabric, shard, window_start);

CREATE TABLE hour_blocks (LIKE minute_blocks INCLUDING STORAGE) PARTITION BY RANGE (window_start);
ALTER TABLE hour_blocks ALTER block SET STORAGE MAIN;  -- A port's month reads 720 of them.
CREATE INDEX ON hour_blocks (fabric, shard, window_start);

-- The windows of which there are rollups.
CREATE TABLE rolled_minutes (
  fabric text NOT NULL,
  window_start timestamptz NOT NULL,
  ports integer NOT NULL,
  bytes bigint NOT NULL,
  PRIMARY KEY (fabric, window_start)
) PARTITION BY RANGE (window_start);

CREATE TABLE rolled_hours (LIKE rolled_minutes INCLUDING INDEXES) PARTITION BY RANGE (window_start);

-- The main figures of hour_blocks once more, as rows, for those who ask in SQL.
CREATE TABLE port_hours (
  hour timestamptz NOT NULL,
  xmit_bytes double precision,
  rcv_bytes double precision,
  errors double precision,
  coverage real NOT NULL,
  xmit_peak real,
  rcv_peak real,
  utilization real,
  utilization_peak real,
  stall real,
  stall_peak real,
  port smallint NOT NULL,
  guid text NOT NULL,
  fabric text NOT NULL,
  PRIMARY KEY (guid, port, hour, fabric)
) PARTITION BY RANGE (hour);
CREATE INDEX ON port_hours USING brin (hour);

CREATE VIEW view_port_hours AS
SELECT fabric, guid, port, hour,
  (SELECT node->>'description' FROM node_versions v
   WHERE v.fabric = h.fabric AND v.guid = h.guid AND since < hour + interval '1 hour'
     AND node IS NOT NULL
   ORDER BY since DESC LIMIT 1) AS description,
  coverage, xmit_bytes, rcv_bytes,
  xmit_peak AS xmit_peak_bytes_per_second, rcv_peak AS rcv_peak_bytes_per_second,
  utilization, utilization_peak, stall, stall_peak, errors
FROM port_hours h;

-- A row each time that a window gets data which its rollups do not have yet. Rows are never merged,
-- so one that arrives while the window is being rolled up stays for the next time.
CREATE TABLE pending_windows (
  fabric text NOT NULL,
  tier text NOT NULL,
  window_start timestamptz NOT NULL,
  due timestamptz NOT NULL,
  marked timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (autovacuum_vacuum_scale_factor = 0.05);

CREATE TABLE corrupt_blocks (
  fabric text NOT NULL,
  tier text NOT NULL,
  window_start timestamptz NOT NULL,
  shard integer NOT NULL,
  cause text NOT NULL,
  found timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (fabric, tier, window_start, shard)
);

-- Not a B-tree: PostgreSQL would walk that for a node's latest version, past every other node's.
CREATE INDEX ON node_versions USING brin (since);

INSERT INTO partitioned_tables VALUES
  ('sweeps', 'raw', '4 hours'),
  ('counter_blocks', 'raw', '4 hours'),
  ('minute_blocks', 'minute', '1 day'),
  ('rolled_minutes', 'minute', '1 day'),
  ('hour_blocks', 'hour', '7 days'),
  ('rolled_hours', 'hour', '7 days'),
  ('port_hours', 'hour', '7 days'),
  ('node_reports', 'reports', '4 hours');
