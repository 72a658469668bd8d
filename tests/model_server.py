"""Stand-ins for a language model: in process, and as a server on loopback."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tutorloop import llm


class Scripted:
    """`text` is what it says, a function of the messages, or nothing to make it fail."""

    name = "scripted"

    def __init__(self, text=None):
        self.text, self.asked = text, []

    def chat(self, messages, tokens=0, temperature=0):
        self.asked = [*self.asked[-20:], messages]
        if self.text is None:
            raise llm.Unavailable("It is down.")
        return self.text(messages) if callable(self.text) else self.text


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        server.asked.append((self.path, self.headers["Authorization"], json.loads(body)))
        time.sleep(server.delay)
        reply = json.dumps({"choices": [{"message": {"content": server.text}}]})
        with suppress(OSError):
            self.send_response(server.status)
            self.send_header("Location", server.url)
            self.end_headers()
            self.wfile.write(reply.encode())

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    block_on_close = False

    def __init__(self, text, status=200, delay=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.text, self.status, self.delay, self.asked = text, status, delay, []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
