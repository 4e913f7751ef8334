"""Where the marking server listens: on this computer alone, or on a network under TLS."""

import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tornado.netutil import bind_sockets

from grading.common.errors import LadderError
from grading.common.files import write_whole
from grading.common.paths import Course

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Address:
    port: int = 0
    host: str = LOOPBACK
    certificate: Path | None = None
    key: Path | None = None  # unless it is in the certificate's file

    def encryption(self) -> ssl.SSLContext | None:
        if not self.certificate:
            if self.key or self.host not in (LOOPBACK, "localhost"):
                raise LadderError(
                    "Marks are never served over a network unencrypted. Give this computer's "
                    "certificate with --certificate and --key, as docs/marking.md shows."
                )
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key)
        except OSError as error:
            raise LadderError(
                f"{self.certificate} and its key cannot be used: {error}. Give a certificate and "
                "its own private key, both in PEM format."
            ) from error
        return context

    def bind(self, course: Course) -> list[socket.socket]:
        """Take the same port as last time if it is free, so that markers' links still work."""
        last = course.cache / "marking-port"
        sockets = None
        if not self.port:
            with suppress(OSError, ValueError, OverflowError):
                sockets = bind_sockets(int(last.read_bytes()), self.host)
        try:
            sockets = sockets or bind_sockets(self.port, self.host)
        except (OSError, OverflowError) as error:
            raise LadderError(
                f"Port {self.port} of {self.host} cannot be used: {error}. Choose another port, "
                "or a name that this computer has."
            ) from error
        if self.port or not last.exists():
            write_whole(last, str(sockets[0].getsockname()[1]).encode())
        return sockets

    def origin(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.certificate else 'http'}://{host}:{port}"
