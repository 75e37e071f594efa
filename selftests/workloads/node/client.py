# SPDX-License-Identifier: GPL-2.0-only
"""Keeps service.js busy. Usage: client.py PORT [REQUESTS]

With a number of requests, the service is told to quit after them."""

import itertools
import socket
import sys

AT_ONCE = 20


def request(number):
    body = f'{{"user": "user{number}", "limit": {10 + number % 15}}}'
    return (f"POST /search?tag=tag{number % 7} HTTP/1.1\r\nHost: shop\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}").encode()


def main(port, requests=None):
    connection = socket.create_connection(("127.0.0.1", port))
    for first in itertools.islice(itertools.count(step=AT_ONCE),
                                  requests and requests // AT_ONCE):
        connection.sendall(b"".join(map(request,
                                        range(first, first + AT_ONCE))))
        answers = b""
        while answers.count(b'"user":') < AT_ONCE:
            more = connection.recv(1 << 20)
            if not more:
                return
            answers += more
    connection.sendall(b"GET /quit HTTP/1.1\r\nHost: shop\r\n\r\n")
    connection.recv(1 << 20)


main(*map(int, sys.argv[1:]))
