"""Things that are done over and over, each on a thread of its own."""

import collections
import http.client
import threading
import time
import traceback


class Crowd:
    """A context manager. Until `calm` is set the server may be away, and a failure is only counted."""

    def __init__(self):
        self.calm = threading.Event()
        self.done = collections.Counter()
        self.excused = 0
        self.failures = []
        self._stopping = threading.Event()
        self._threads = []

    def repeat(self, act, pause, excusable=True):
        def loop():
            while not self._stopping.wait(pause):
                was_calm = self.calm.is_set()
                try:
                    act()
                    self.done[act.__name__] += 1
                except Exception as error:
                    outage = isinstance(error, (OSError, http.client.HTTPException, AssertionError))
                    if excusable and outage and not was_calm:
                        self.excused += 1
                    else:
                        self.failures.append(f"{time.strftime('%T')} {act.__name__}: {traceback.format_exc(-2)}")
        self.done[act.__name__] += 0
        self._threads.append(threading.Thread(target=loop, daemon=True))
        self._threads[-1].start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()
