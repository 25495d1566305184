import os
import socket
from pathlib import Path

import pytest
from support import QUICK, gwmatter

from gwmatter.tracking.credentials import redact, without_credentials


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at mysql://user:p@ss/w@host/db, then", "at mysql://host/db, then"),
        ("https://token@host?password=x&a=1", "https://host?password=***&a=1"),
        ("sqlite:////home/a@b/mlflow.db", "sqlite:////home/a@b/mlflow.db"),
        (
            "http://host:5000 has models:/remnant@champion",
            "http://host:5000 has models:/remnant@champion",
        ),
    ],
)
def test_redaction(text, shown):
    assert redact(text) == shown


def test_credentials_move_to_the_clients_variables(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    assert without_credentials("https://user:a%40b@host/x") == "https://host/x"
    assert os.environ == {"MLFLOW_TRACKING_USERNAME": "user", "MLFLOW_TRACKING_PASSWORD": "a@b"}


def test_an_unreachable_server_gets_one_line_without_the_password():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        uri = f"http://user:hunter2@127.0.0.1:{reserved.getsockname()[1]}"
        done = gwmatter(
            "train",
            "-m",
            *QUICK,
            f"tracking.uri={uri}",
            status=2,
            env={"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"},
        )
    assert "cannot be opened" in done.stderr and "hunter2" not in done.stdout + done.stderr
    assert not list(Path().iterdir())
