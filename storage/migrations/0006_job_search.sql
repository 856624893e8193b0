-- Searching for jobs, and what is kept of each after its samples have gone.

CREATE FUNCTION job_span(started timestamptz, ended timestamptz) RETURNS tstzrange
  LANGUAGE sql IMMUTABLE RETURN tstzrange(least(started, ended), ended, '[]');

-- The pieces of one and two letters find any part of a name, without the extension pg_trgm.
CREATE FUNCTION pieces(name text, letters integer) RETURNS text[] LANGUAGE sql IMMUTABLE
  RETURN ARRAY(SELECT substr(lower(name), i, letters)
    FROM generate_series(1, length(name) - letters + 1) AS i);

CREATE INDEX ON jobs (account, started);
CREATE INDEX ON jobs (partition, started);
CREATE INDEX ON jobs (state, started);
CREATE INDEX ON jobs (cluster);
CREATE INDEX ON jobs USING gist (job_span(started, ended));
CREATE INDEX ON jobs USING gin ((pieces(name, 1) || pieces(name, 2))) WITH (fastupdate = off);

-- Puts the jobs that used a switch or link in order, without reading their rows.
CREATE INDEX ON jobs (serial, started);

-- One for each order in storage/job_search.cpp.
CREATE INDEX ON jobs (ended, serial);
CREATE INDEX ON jobs ((ended - started), serial);
CREATE INDEX ON jobs (cardinality(hosts), serial);
CREATE INDEX ON jobs (user_name, serial);
CREATE INDEX ON jobs (name, serial);
CREATE INDEX ON job_tolls (suffered_seconds, job) WHERE suffered_seconds > 0;
CREATE INDEX ON job_tolls (caused_seconds, job) WHERE caused_seconds > 0;

-- A short number for each link that a job has used. `a` is the lower end.
CREATE TABLE used_links (
  serial integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  fabric text NOT NULL,
  a_guid text NOT NULL,
  a_port integer NOT NULL,
  b_guid text NOT NULL,
  b_port integer NOT NULL,
  UNIQUE (a_guid, a_port, b_guid, b_port, fabric)
);
CREATE INDEX ON used_links (b_guid);

-- Apart from the summaries, which change more often than these indexes should.
CREATE TABLE job_footprints (
  job bigint PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  links integer[] NOT NULL,  -- Sorted.
  switches bigint[] NOT NULL,  -- Their GUIDs' bits.
  basis text NOT NULL
);
CREATE INDEX ON job_footprints USING gin (links) WITH (fastupdate = off);
CREATE INDEX ON job_footprints USING gin (switches) WITH (fastupdate = off);

CREATE TABLE job_summaries (
  job bigint PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  updated timestamptz NOT NULL,
  final boolean NOT NULL,  -- The job had ended.
  due timestamptz,  -- When to make it again, even without late data.
  ranks integer,  -- This and the next four are null without an agent.
  mpi_calls numeric,
  mpi_bytes numeric,
  mpi_seconds double precision,
  top_call text,
  xmit_bytes double precision,  -- From here on, of its hosts' adapters; null without samples.
  peak_bytes_per_second double precision,
  mean_stall double precision,
  peak_stall double precision,
  coverage double precision,
  resolution_ms integer
);
CREATE INDEX ON job_summaries (due) WHERE due IS NOT NULL;

-- What may have outdated a summary. Ingest only ever adds rows, so it waits for no one, and a note
-- cannot be taken off before the data that it tells of can be read.
CREATE TABLE job_news (
  serial bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  job bigint NOT NULL
);
CREATE INDEX ON job_news (job);
CREATE TABLE fabric_news (during tstzrange NOT NULL);

-- The views of docs/sql.md.

CREATE VIEW view_jobs AS
SELECT serial AS job, cluster, id, attempt, nullif(name, '') AS name,
  nullif(user_name, '') AS user_name, nullif(account, '') AS account,
  nullif(partition, '') AS partition, state, started, ended,
  extract(epoch FROM coalesce(ended, now()) - started)::double precision AS seconds,
  hosts, cardinality(hosts) AS host_count, simulated,
  ranks, mpi_calls, mpi_bytes, mpi_seconds, top_call,
  xmit_bytes, peak_bytes_per_second, mean_stall, peak_stall, coverage,
  suffered_seconds, caused_seconds, lost_seconds
FROM jobs
LEFT JOIN job_summaries ON job_summaries.job = serial
CROSS JOIN LATERAL (
  SELECT max(suffered_seconds) AS suffered_seconds, max(caused_seconds) AS caused_seconds,
    max(other_job_seconds + own_pattern_seconds + placement_seconds + faulty_link_seconds
      + untraced_seconds) AS lost_seconds
  FROM job_tolls WHERE job = serial) AS toll;

CREATE VIEW view_job_hosts AS SELECT serial AS job, unnest(hosts) AS host FROM jobs;

CREATE VIEW view_job_links AS
SELECT job, fabric, a_guid, a_port, b_guid, b_port, basis
FROM job_footprints CROSS JOIN unnest(links) AS link JOIN used_links ON serial = link;

CREATE VIEW view_events AS
SELECT fabric, at, ended, last_seen, kind, severity,
  split_part(port, '/', 1) AS guid, nullif(split_part(port, '/', 2), '')::integer AS port,
  split_part(peer, '/', 1) AS peer_guid, nullif(split_part(peer, '/', 2), '')::integer AS peer_port,
  hosts, message, value, held_against
FROM events;

CREATE VIEW node_spells AS
SELECT fabric, guid, since, node,
  (SELECT min(since) FROM node_versions AS later
   WHERE (later.fabric, later.guid) = (this.fabric, this.guid) AND later.since > this.since) AS until
FROM node_versions AS this WHERE node IS NOT NULL;

CREATE VIEW view_nodes AS
SELECT fabric, guid, since, until, node->>'kind' AS kind, node->>'description' AS description,
  nullif(labels.name, '') AS label, node->>'system_guid' AS system_guid,
  (node->'port_count')::integer AS ports, jsonb_array_length(node->'ports') AS ports_up
FROM node_spells LEFT JOIN labels USING (guid);

-- The links of which a node has the lower end.
CREATE FUNCTION links_from(node jsonb)
  RETURNS TABLE (a_port integer, b_guid text, b_port integer, lanes integer, speed text)
  LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
  SELECT port, peer_guid, peer_port, lanes, speed
  FROM jsonb_to_recordset(node->'ports')
    AS ports (port integer, peer_guid text, peer_port integer, lanes integer, speed text)
  WHERE (node->>'guid' COLLATE "C", port) < (peer_guid, peer_port);
END;

CREATE VIEW view_links AS
SELECT fabric, since, until, guid AS a_guid, links.* FROM node_spells, links_from(node) AS links;

CREATE VIEW view_topology_changes AS
SELECT fabric, since AS at, change.kind, guid, change.port, change.peer_guid, change.peer_port,
  coalesce(node, was)->>'description' AS description, change.before, change.after
FROM node_versions AS this
LEFT JOIN LATERAL (
  SELECT node AS was FROM node_versions AS earlier
  WHERE (earlier.fabric, earlier.guid) = (this.fabric, this.guid) AND earlier.since < this.since
  ORDER BY since DESC LIMIT 1) AS previous ON true
CROSS JOIN LATERAL (
  SELECT CASE WHEN was IS NULL THEN 'node_added' WHEN node IS NULL THEN 'node_removed'
      ELSE 'node_renamed' END AS kind,
    NULL::integer AS port, NULL AS peer_guid, NULL::integer AS peer_port,
    was->>'description' AS before, node->>'description' AS after
  WHERE was->>'description' IS DISTINCT FROM node->>'description'
  UNION ALL
  SELECT CASE WHEN gone.lanes IS NULL THEN 'link_added' WHEN come.lanes IS NULL THEN 'link_removed'
      ELSE 'rate_changed' END,
    a_port, b_guid, b_port, gone.lanes || 'x ' || gone.speed, come.lanes || 'x ' || come.speed
  FROM links_from(was) AS gone FULL JOIN links_from(node) AS come USING (a_port, b_guid, b_port)
  WHERE (gone.lanes, gone.speed) IS DISTINCT FROM (come.lanes, come.speed)) AS change
-- A fabric's first discovery is no change.
WHERE since > (SELECT min(at) FROM discoveries WHERE fabric = this.fabric);
