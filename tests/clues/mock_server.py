"""An OpenAI-compatible server on this computer. It tells red from blue, or fails when told to."""

import base64
import io
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        address = request["messages"][0]["content"][1]["image_url"]["url"]
        picture = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
        red, _, blue = picture.getpixel((picture.width // 2, picture.height // 2))
        with self.server.lock:
            self.server.requests.append(request | {"size": picture.size} | dict(self.headers))
            fault = self.server.faults.pop(0) if self.server.faults else None
        message = {"content": json.dumps({"colour": "red" if red > blue else "blue"})}
        if fault == "slow":
            time.sleep(0.6)
        elif isinstance(fault, dict):
            message = fault
        body = (
            fault
            if isinstance(fault, bytes)
            else json.dumps({"choices": [{"message": message}]}).encode()
        )
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """Its `faults` are used up one a request: a status, a message, a body, or "slow"."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.daemon_threads = False
        server.lock = threading.Lock()
        server.requests = []
        server.faults = []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
