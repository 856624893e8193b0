"""The plain way: a row for each sample, in the same PostgreSQL."""

import subprocess
import time

from .bench import LOAD, Server, Tree, sql

COLUMNS = ", ".join([*(f"traffic{n} bigint" for n in range(5)), *(f"errors{n} integer" for n in range(13))])


def copy_rows(server: Server, tree: Tree, start: int, seconds: int) -> dict[str, float]:
    """Returns the samples a second of a binary COPY, and the bytes for each."""
    path = server.log.with_name("rows.bin")
    with path.open("wb") as file:
        subprocess.run([LOAD, *map(str, (*tree, "rows", start, seconds))], stdout=file, check=True)
    sql(server, f"CREATE TABLE samples (at timestamptz, guid bigint, {COLUMNS}, port smallint,"
                " PRIMARY KEY (guid, port, at))")
    began = time.time()
    sql(server, rf"\copy samples FROM '{path}' (FORMAT binary)")
    taken = time.time() - began
    count, size = map(int, sql(server, "SELECT count(*), pg_total_relation_size('samples') FROM samples").split("|"))
    sql(server, "DROP TABLE samples")
    path.unlink()
    return {"rate": count / taken, "bytes": size / count}
