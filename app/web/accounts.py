"""Whose program is at the other end of a loopback connection. Only Linux says."""

import os
import sys
from ipaddress import ip_address
from pathlib import Path
from typing import TypeAlias

Address: TypeAlias = tuple[str, int]

SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
LOCAL, REMOTE, USER, INODE = 1, 2, 7, 9  # the columns of those tables


def can_tell_accounts() -> bool:
    """Some emulations of Linux have the tables and leave them empty, so this asks with a socket open."""
    return any(table.exists() and len(table.read_text().splitlines()) > 1 for table in SOCKET_TABLES)


def is_own_account(client: Address, server: Address) -> bool:
    """Whether the client's end of this connection was opened by the account that runs the server."""
    if sys.platform != "linux":
        return False
    ours = _spellings(client)
    theirs = _spellings(server)
    port = f":{client[1]:04X} "
    for table in filter(Path.exists, SOCKET_TABLES):
        for row in (line.split() for line in table.read_text().splitlines() if port in line):
            # A socket that its program has closed has no inode, and may be listed as the superuser's.
            if row[LOCAL] in ours and row[REMOTE] in theirs and row[INODE] != "0":
                return int(row[USER]) == os.geteuid()
    return False


def _spellings(address: Address) -> set[str]:
    """As the tables write it: in hexadecimal words of the machine's byte order. Java puts IPv4 inside IPv6."""
    packed = ip_address(address[0]).packed
    forms = [packed, bytes(10) + b"\xff\xff" + packed] if len(packed) == 4 else [packed]
    return {
        "".join(f"{int.from_bytes(form[at : at + 4], sys.byteorder):08X}" for at in range(0, len(form), 4))
        + f":{address[1]:04X}"
        for form in forms
    }
