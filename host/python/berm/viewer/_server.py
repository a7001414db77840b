"""viser's server, kept to this machine unless asked otherwise, and quiet."""

from __future__ import annotations

import contextlib
import errno
import io
import ipaddress
import socket
import warnings

import viser

from berm import InputError

HOST = "127.0.0.1"
PORT = 8080
LAST_PORT = 65535
PORTS_TO_TRY = 100


class Server(viser.ViserServer):
    """Serves the page at `url`. If the port is taken, it uses the next free one."""

    def __init__(self, host: str, port: int) -> None:
        try:
            address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        except ValueError:
            raise InputError(
                f'The host "{host}" is no IP address. Give one of this machine\'s, as in 127.0.0.1.'
            ) from None
        if not 0 <= port <= LAST_PORT:
            raise InputError(f"The port is {port}; it must be from 0 to {LAST_PORT}.")
        if not address.is_loopback:
            warnings.warn(
                f"The viewer has no password: whoever can reach {address} can see the scene and "
                "use the controls. An SSH tunnel to 127.0.0.1 is safer.",
                stacklevel=3,
            )
        with contextlib.redirect_stdout(io.StringIO()):
            super().__init__(str(address), _free_port(str(address), port), "berm", verbose=False)
        self.gui.configure_theme(show_logo=False, show_share_button=False)
        self.gui.main_panel.dock_right()
        name = f"[{address}]" if address.version == 6 else str(address)
        self.url = f"http://{'localhost' if address.is_unspecified else name}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Refuses. Hiding the button is not enough, since any page may send the request."""

    def stop(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            super().stop()


def _free_port(address: str, first: int) -> int:
    """viser waits for ever if it cannot listen, so this tries first."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for port in range(first, min(first + PORTS_TO_TRY, LAST_PORT + 1)):
        try:
            with socket.create_server((address, port), family=family):
                return port
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"The viewer cannot listen on port {port} of {address}: {error.strerror}. "
                    "Give an address of this machine, and a port above 1023."
                ) from None
    raise InputError(f"The ports from {first} on are taken. Give another, or 0 for any free one.")
