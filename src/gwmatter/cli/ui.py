"""``gwmatter ui``"""

import socket

import click

from gwmatter.cli.output import working
from gwmatter.errors import require


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=5000, show_default=True)
def ui(port: int) -> None:
    """Open the store in MLflow's UI, on this machine only."""
    with working("Opening the store"):
        from gwmatter.tracking.credentials import redact
        from gwmatter.tracking.store import open_store
        from gwmatter.tracking.ui import landing_page, serve

        store = open_store(create=True)
    if store.uri.startswith("http"):
        click.echo(f"The store is a server with a UI of its own: {redact(store.uri)}")
        return
    with socket.socket() as probe:
        require(
            probe.connect_ex(("127.0.0.1", port)),
            f"port {port} is in use; choose another with --port",
        )
    click.echo(f"Starting the UI; Ctrl-C stops it.\nhttp://127.0.0.1:{port}{landing_page(store)}")
    serve(store, port)
