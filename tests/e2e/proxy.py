"""Stands between audit and a real server, on a private socket, and acts at an exact point."""

from __future__ import annotations

import contextlib
import select
import socket
import threading
from collections.abc import Callable

from harness import scratch
from server import Server

COM_QUERY, COM_STMT_PREPARE = 0x03, 0x16


class Proxy:
    """Serves one connection, so give audit options().

    After `limit` bytes of answers it calls at_limit(), and hangs up unless that returns true.
    before_statement gets the text of each statement before the server does.
    """

    def __init__(
        self,
        server: Server,
        limit: int = -1,
        at_limit: Callable[[], object] = bool,
        before_statement: Callable[[bytes], object] = bool,
    ) -> None:
        self.server, self.limit = server, limit
        self.at_limit, self.before_statement = at_limit, before_statement
        self.answers = b""
        self.path = scratch() / "socket"
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(self.path))
        self.listener.listen()
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def options(self) -> list[str]:
        return ["--db-socket", str(self.path), "--db-connections", "1"]

    def serve(self) -> None:
        with contextlib.suppress(OSError), self.listener.accept()[0] as client:
            upstream = socket.socket(socket.AF_UNIX)
            with upstream:
                upstream.connect(str(self.server.socket))
                while self.relay(client, upstream):
                    pass

    def relay(self, client: socket.socket, upstream: socket.socket) -> bool:
        if len(self.answers) == self.limit:
            self.limit = -1
            return bool(self.at_limit())
        ready = select.select([client, upstream], [], [])[0][0]
        if ready is upstream:
            data = upstream.recv(self.limit - len(self.answers) if self.limit > 0 else 1 << 16)
            self.answers += data
            client.sendall(data)
        else:
            data = client.recv(4, socket.MSG_WAITALL)
            data += client.recv(int.from_bytes(data[:3], "little"), socket.MSG_WAITALL)
            if data[3:5] in (bytes([0, COM_QUERY]), bytes([0, COM_STMT_PREPARE])):
                self.before_statement(data[5:])
            upstream.sendall(data)
        return bool(data)

    def packets(self) -> list[tuple[int, bytes]]:
        """Where each packet of the answers begins, and its content."""
        found, at = [], 0
        while at < len(self.answers):
            size = int.from_bytes(self.answers[at : at + 3], "little")
            found.append((at, self.answers[at + 4 : at + 4 + size]))
            at += 4 + size
        return found

    def __enter__(self) -> Proxy:
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
