"""A model hub of our own, on this machine, that cuts its connections."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from annotator.project import ImportOptions
from tests.helpers import draw_pictures, tiny_model


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        data = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(404 if data is None else 200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("X-Error-Code", "EntryNotFound") if data is None else None
        self.send_header("ETag", f'"{hashlib.sha256(data or b"").hexdigest()}"')
        self.send_header("Content-Length", str(len(data or b"")))
        self.end_headers()
        return data or b""

    def do_GET(self):
        data = self.do_HEAD()
        cut = self.server.cutting and self.path.endswith(".safetensors")
        self.wfile.write(data[:1000] if cut else data)

    def log_message(self, *_):
        pass


def test_an_interrupted_download_is_said_and_done_the_next_time(project, tmp_path):
    project.commit(project.read_source(draw_pictures(tmp_path / "x", 1), ImportOptions())[0])
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files = tiny_model(tmp_path / "model")
        threading.Thread(target=hub.serve_forever).start()
        settings = {
            k: v for k, v in os.environ.items() if not k.upper().startswith(("HF_", "HTTP"))
        }
        settings |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
        }
        command = [
            sys.executable,
            "-m",
            "annotator",
            "analyse",
            project.path,
            "--encoder",
            "our/tiny",
        ]
        said = []
        try:
            for hub.cutting in (True, False):
                done = subprocess.run(
                    command, env=settings, capture_output=True, text=True, check=True
                )
                said.append((done.stderr, len(project.cache.parts("our/tiny"))))
        finally:
            hub.shutdown()
    assert "our/tiny could not be loaded, so classic features are used" in said[0][0]
    assert "could not be loaded" not in said[1][0]
    assert [count for _, count in said] == [0, 2]
