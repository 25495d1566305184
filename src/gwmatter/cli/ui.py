"""``gwmatter ui``"""

import socket

import click

from gwmatter.cli.options import using_store
from gwmatter.errors import require


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=5000, show_default=True)
def ui(port: int) -> None:
    """Open the store in MLflow's UI, on this machine only."""
    with using_store(create=True) as store:
        from gwmatter.tracking.credentials import redact
        from gwmatter.tracking.ui import landing_page, serve

        page = landing_page(store)
    if store.is_server:
        click.echo(
            f"The store is a server with a UI of its own:\n{redact(store.uri).rstrip('/')}{page}"
        )
        return
    with socket.socket() as probe:
        require(
            probe.connect_ex(("127.0.0.1", port)),
            f"port {port} is in use; choose another with --port",
        )
    click.echo(f"Starting the UI; Ctrl-C stops it.\nhttp://127.0.0.1:{port}{page}")
    serve(store, port)
