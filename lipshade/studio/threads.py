"""A server that uses its threads again."""

import threading
from queue import SimpleQueue
from typing import Any

from werkzeug.serving import ThreadedWSGIServer


class ThreadReusingServer(ThreadedWSGIServer):
    """Dr.Jit keeps a kilobyte or so for every thread that has rendered, which a thread for each frame would pile up.

    A `ThreadPoolExecutor` will not do: at exit it waits for the idle connections that browsers hold open.
    """

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        self._idle: list[SimpleQueue[tuple[Any, Any]]] = []

    def process_request(self, request: Any, client_address: Any) -> None:
        if self._idle:  # only this thread takes from the list
            inbox = self._idle.pop()
        else:
            threading.Thread(target=self._serve, args=[inbox := SimpleQueue()], daemon=True).start()
        inbox.put((request, client_address))

    def _serve(self, inbox: SimpleQueue[tuple[Any, Any]]) -> None:
        while True:
            self.process_request_thread(*inbox.get())
            self._idle.append(inbox)
