-- For the name of a user whom MUNGE gives only by number.
CREATE INDEX ON jobs (uid);
