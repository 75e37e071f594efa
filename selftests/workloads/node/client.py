# SPDX-License-Identifier: GPL-2.0-only
"""Keeps service.js busy. Usage: client.py PORT [REQUESTS [REST]]

With a number of requests, the service is told to quit after them; 0 is no end.
The client rests REST times as long as it has waited for each batch."""

import itertools
import socket
import sys
import time

AT_ONCE = 20


def request(number):
    body = f'{{"user": "user{number}", "limit": {10 + number % 15}}}'
    return (f"POST /search?tag=tag{number % 7} HTTP/1.1\r\nHost: shop\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}").encode()


def main(port, requests=0, rest=0):
    connection = socket.create_connection(("127.0.0.1", port))
    for first in itertools.islice(itertools.count(step=AT_ONCE),
                                  requests // AT_ONCE or None):
        start = time.monotonic()
        connection.sendall(b"".join(map(request,
                                        range(first, first + AT_ONCE))))
        answers = b""
        while answers.count(b'"user":') < AT_ONCE:
            more = connection.recv(1 << 20)
            if not more:
                return
            answers += more
        time.sleep(rest * (time.monotonic() - start))
    connection.sendall(b"GET /quit HTTP/1.1\r\nHost: shop\r\n\r\n")
    connection.recv(1 << 20)


main(*map(int, sys.argv[1:]))
