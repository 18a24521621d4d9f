"""Downloads of an agent, from a hub that this test serves itself."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants
import pytest

from intentlab import InputError
from intentlab.agents.load import source_of
from intentlab.settings.editing import AgentSettings


class Hub(BaseHTTPRequestHandler):
    """It has only the revision `main`, and drops every transfer."""

    def do_HEAD(self):
        known = "/resolve/main/" in self.path
        self.send_response(200 if known else 404)
        found = {"X-Repo-Commit": "a" * 40, "ETag": '"1"', "Content-Length": "1000"}
        for name, value in (found if known else {"X-Error-Code": "RevisionNotFound"}).items():
            self.send_header(name, value)
        self.end_headers()

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        settings = {"ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_CACHE": str(tmp_path)}
        for name, value in (settings | {"HF_HUB_OFFLINE": False}).items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        monkeypatch.setattr(time, "sleep", lambda _: None)
        yield
        server.shutdown()


def test_a_dropped_download_gives_one_message():
    with pytest.raises(InputError, match=r"did not deliver model.safetensors of some/agent \(peer closed.*try again"):
        source_of(AgentSettings("some/agent")).pinned()


def test_a_wrong_revision_is_not_blamed_on_the_connection():
    with pytest.raises(InputError, match="some/agent has no revision 'v9'") as refusal:
        source_of(AgentSettings("some/agent", revision="v9")).pinned()
    assert "connection" not in str(refusal.value)
