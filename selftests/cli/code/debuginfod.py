#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: debuginfod.py COMMAND...

Runs COMMAND with a server on loopback, which serves ./buildid and logs its requests to ./requests.
"""
import http.server
import os
import socket
import struct
import subprocess
import sys
import threading


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        with open("requests", "a") as log:
            print(self.path, file=log)
        if os.path.exists("broken"):
            # Closing with no time to linger resets the connection.
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            os.close(self.connection.detach())
        else:
            super().do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ.update(DEBUGINFOD_URLS=f"http://127.0.0.1:{server.server_port}", no_proxy="127.0.0.1")
sys.exit(subprocess.call(sys.argv[1:]))
