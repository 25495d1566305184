"""MLflow's server, with a start page that sets its UI up for comparing models.

``mlflow server`` runs this as the app gwmatter. The UI keeps its mode and its columns in the
browser alone, and by default shows pages for language models and no score.
"""

import json
from collections.abc import Awaitable, Callable
from importlib import resources

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from mlflow.server.fastapi_app import app

from gwmatter.tracking.ui import COLUMNS

_SCRIPT = resources.files(__package__).joinpath("ui.js").read_text()


@app.middleware("http")
async def add_defaults(
    request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = await call_next(request)
    is_page = response.headers.get("content-type", "").startswith("text/html")
    if not (is_page and request.url.path == "/" and response.status_code == 200):
        return response
    page = b"".join([chunk async for chunk in response.body_iterator])  # type: ignore[attr-defined]
    script = f"<script>{_SCRIPT}\nsetDefaults({json.dumps(COLUMNS)});</script>"
    # The page is no longer the file that these describe.
    stale = ("content-length", "etag", "last-modified", "cache-control")
    headers = {name: value for name, value in response.headers.items() if name not in stale}
    return HTMLResponse(page.replace(b"<head>", f"<head>{script}".encode(), 1), headers=headers)
