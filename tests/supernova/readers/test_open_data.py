import json
import os
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from support import refusal, write_gwosc

from gwmatter.errors import InputError
from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.readers.open_data import WEEKS


def test_a_week_downloads_once_and_says_when_it_cannot(monkeypatch):
    start, asked = WEEKS["TW1"][0] + 1000, []
    files = {detector: write_gwosc(detector, 64, start=start) for detector in ("H1", "L1")}

    class OpenData(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if "/api/" not in self.path:
                return super().do_GET()
            (detector,) = parse_qs(urlsplit(self.path).query).get("detector", ["H1"])
            result = {
                "start": start,
                "stop": start + 64,
                "hdf5_url": f"{os.environ['GWMATTER_GWOSC_URL']}/{files[detector]}",
            }
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(
                json.dumps({"num_pages": 1, "next": None, "results": [result]}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), OpenData) as server:
        monkeypatch.setenv("GWMATTER_GWOSC_URL", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert "real noise (TW1)" in Supernovae(events=50, noise="TW1").load().description
        assert sum(path.endswith(".hdf5") for path in asked) == 2
        (stored,) = Path(os.environ["GWMATTER_CACHE"], "gwosc").glob("H-*.hdf5")
        whole = stored.read_bytes()
        stored.write_bytes(whole[:100_000])
        assert len(Supernovae(events=55, noise="TW1").load()) == 55
        assert stored.read_bytes() == whole
        server.shutdown()
    assert sum(path.endswith(".hdf5") for path in asked) == 3
    assert len(Supernovae(events=60, noise="TW1").load()) == 60
    with pytest.raises(InputError, match="cannot be reached"):
        Supernovae(events=50, noise="TW2").load()


def test_a_busy_server_gets_one_line():
    class Busy(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_response(429)
            self.send_header("Retry-After", "0")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = {"GWMATTER_GWOSC_URL": f"http://127.0.0.1:{server.server_port}"}
        line = refusal("train", "dataset=supernovae", "dataset.noise=TW2", env=address)
        server.shutdown()
    assert "is busy" in line
