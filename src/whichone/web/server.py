"""Listening on a port, and the links by which people get there."""

import errno
import socket
from ipaddress import ip_address

import psutil

from whichone.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Bind before anything is printed, so that the link works at once, even for port 0."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def links(host: str, port: int, key: str | None, page: str = "") -> list[str]:
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        hosts = _own_addresses(socket.AF_INET6 if host == "::" else socket.AF_INET) or ["localhost"]
    path = f"{page}?key={key}" if key else page
    return [f"http://{f'[{name}]' if ':' in name else name}:{port}/{path}" for name in hosts]


def _own_addresses(family: socket.AddressFamily) -> list[str]:
    """The addresses of this machine's running interfaces that another machine could reach."""
    running = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    addresses = (
        ip_address(address.address)
        for name, own in psutil.net_if_addrs().items()
        for address in own
        if name in running and address.family == family
    )
    return [str(found) for found in addresses if not (found.is_loopback or found.is_link_local)]
