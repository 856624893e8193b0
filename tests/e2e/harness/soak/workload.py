"""A batch queue that keeps most of a cluster busy, as a scenario for weft-sim."""

import dataclasses
import json

HOSTS = 2000
PORTS = 6 * HOSTS  # In a fat tree of three levels.
WITH_AGENTS = 400  # The first hosts. Jobs keep to one side, so that reports explain all that these send.
PATTERNS = ("ring", "ring", "pairs", "halo", "incast", "all-to-all")
HIGHEST_DEMAND = 0.5


def host_name(number):
    return f"n{number:04}"


@dataclasses.dataclass
class Job:
    id: int
    hosts: list
    agent: bool
    pattern: str
    demand: float
    start: int
    duration: int

    def table(self):
        keys = dataclasses.asdict(self) | {
            "hosts": ",".join(self.hosts), "start": f"{self.start}s", "duration": f"{self.duration}s",
            "name": f"run-{self.id}", "user": f"user{self.id % 23}"}
        return "[[job]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def schedule(dice, seconds):
    """Jobs that all end within `seconds`, on whichever hosts are free."""
    jobs = []
    for agent, numbers, sizes in [(True, range(1, WITH_AGENTS + 1), (4, 8, 16, 32, 64)),
                                  (False, range(WITH_AGENTS + 1, HOSTS + 1), (32, 64, 128, 256))]:
        free_from = dict.fromkeys(numbers, 0)
        for second in range(2, seconds - 10, 2):
            size = dice.choice(sizes)
            free = [number for number in numbers if free_from[number] <= second]
            if len(free) < max(sizes):
                continue
            duration = min(dice.randint(10, 150), seconds - second)
            free_from |= dict.fromkeys(free[:size], second + duration + 2)
            pattern = dice.choice(PATTERNS if size <= 16 else PATTERNS[:-1])
            jobs.append(Job(len(jobs) + 1, list(map(host_name, free[:size])), agent, pattern,
                            round(dice.uniform(0.05, HIGHEST_DEMAND), 2), second, duration))
    return jobs
