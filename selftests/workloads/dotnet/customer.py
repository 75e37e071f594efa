# SPDX-License-Identifier: GPL-2.0-only
"""customer.py SOCKET: keeps Service.cs busy, and prints a line for each
thousand answers."""

import itertools
import socket
import sys

BATCH = 50
LAST_CHUNK = b"\r\n0\r\n\r\n"

with socket.socket(socket.AF_UNIX) as service:
    service.connect(sys.argv[1])
    for count in itertools.count(BATCH, BATCH):
        service.sendall(BATCH * b"GET /basket/300 HTTP/1.1\r\nHost: a\r\n\r\n")
        answers = b""
        while answers.count(LAST_CHUNK) < BATCH:
            answers += service.recv(1 << 20) or sys.exit("the service ended")
        assert answers.count(b" 200 OK\r\n") == BATCH
        if count % 1000 == 0:
            print(count, flush=True)
