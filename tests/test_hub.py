"""Downloads, from a hub of our own. Each runs in a new process, which reads HF_ENDPOINT afresh."""

import os
import signal
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from whichone.vision.detector import DETR, OWL_VIT

CONTENT = b"x" * 1000
PRELUDE = """
from whichone import InputError
from whichone.vision import hub
from whichone.vision.detector import hub_model
model = hub_model("facebook/detr-resnet-50")
"""


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        if self.server.manner == "hung" and self.path.endswith(".safetensors"):
            self.server.stuck.set()
            self.server.over.wait()
            return False
        self.send_response(403 if self.server.manner == "refusing" else 200)
        self.send_header("X-Repo-Commit", DETR.revision)
        self.send_header("ETag", sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()
        return True

    def do_GET(self):
        if self.do_HEAD():
            self.wfile.write(CONTENT)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.manner = [], "working"
        server.stuck, server.over = threading.Event(), threading.Event()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        env = {key: value for key, value in os.environ.items() if not key.startswith("HF_")} | own

        def start(script):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            return subprocess.Popen([sys.executable, "-c", PRELUDE + script], env=env, **pipes)

        server.start = start
        server.run = lambda script: start(script).communicate(timeout=120)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def test_the_default_detector_is_downloaded_once_at_its_pinned_revision(server):
    script = "print(hub.is_here(model), hub.model_folder(model).name, hub.downloads())"
    output, errors = server.run(script)
    assert output == f"False {DETR.revision} []\n"
    assert "facebook/detr-resnet-50 (167 MB)" in errors
    files = {path for path in server.paths if "/resolve/" in path}
    assert files == {f"/{DETR.name}/resolve/{DETR.revision}/{file}" for file in DETR.files}
    server.paths.clear()
    assert server.run(script) == (f"True {DETR.revision} []\n", "")
    assert server.paths == []


@pytest.mark.parametrize(("manner", "cause"), [("refusing", "403"), ("hung", "Nothing arrived")])
def test_a_failed_download_ends_in_a_message_and_the_program_ends_too(server, manner, cause):
    server.manner = manner
    output, errors = server.run("""
import huggingface_hub.file_download
hub.PATIENCE = 6
try:
    hub.model_folder(model)
except InputError as error:
    print(error, hub.is_here(model), hub.downloads()[0].error == str(error))
""")
    assert "facebook/detr-resnet-50 could not be downloaded" in output and cause in output
    assert output.endswith(" False True\n") and "Traceback" not in errors


def test_a_background_download_shows_its_progress_and_yields_to_ctrl_c(server):
    server.manner = "hung"
    process = server.start("""
import signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
hub.fetch(model)
while not (hub.downloads()[0].received or hub.downloads()[0].error):
    time.sleep(0.01)
print(*hub.downloads()[0], flush=True)
hub.model_folder(model)
""")
    assert process.stdout.readline() == f"{DETR.name} {len(CONTENT)} {DETR.size} None\n"
    server.stuck.wait(60)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=50)[1]


@pytest.mark.parametrize("model", [DETR, OWL_VIT])
def test_the_stated_sizes_are_true(model):
    from whichone.vision.hub import model_folder

    assert sum((model_folder(model) / file).stat().st_size for file in model.files) == model.size
