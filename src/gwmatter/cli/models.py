"""``gwmatter models``"""

from pathlib import Path

import click

from gwmatter.cli.options import using_store
from gwmatter.cli.output import note, print_json, table


@click.group(invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a version.")
@click.pass_context
def models(context: click.Context, as_json: bool) -> None:
    """List, promote and export registered models."""
    if context.invoked_subcommand is None:
        context.invoke(list_versions, as_json=as_json)


@models.command("list")
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a version.")
def list_versions(name: str | None, as_json: bool) -> None:
    """List every version, or describe those of one NAME."""
    with using_store() as store:
        from gwmatter.tracking import registry

        found = registry.versions(store, name)
    rows = [["name", "version", "alias", "model", "loss", "benchmark", "run"]]
    for version, is_champion in found:
        tags = version.tags
        if as_json:
            about = {"name": version.name, "version": int(version.version), "champion": is_champion}
            print_json(
                about | {"run_id": version.run_id, "description": version.description, "tags": tags}
            )
        loss = f"{tags['loss_name']} {float(tags['loss']):.3f}" if "loss" in tags else ""
        rows.append(
            [
                version.name,
                version.version,
                "champion" * is_champion,
                tags.get("model", ""),
                loss,
                tags.get("benchmark", ""),
                version.run_id,
            ]
        )
    if not found:
        note("No such model is registered." if name else "No model is registered.")
    elif not as_json:
        click.echo(table(rows))
        for version, _ in found if name else ():
            description = (version.description or "").replace("**", "").replace("\n\n", "\n  ")
            click.echo(f"\nVersion {version.version}\n  {description}")


@models.command()
@click.argument("name")
@click.argument("version", type=int)
def promote(name: str, version: int) -> None:
    """Make a VERSION the champion of its NAME."""
    with using_store() as store:
        from gwmatter.tracking import registry
        from gwmatter.tracking.standing import mark_standing

        registry.promote(store, name, version)
        mark_standing(store)
    click.echo(f"models:/{name}@champion is version {version}.")


@models.command()
@click.argument("model")
@click.argument("folder", type=click.Path(path_type=Path))
def export(model: str, folder: Path) -> None:
    """Copy a MODEL (a name, for its champion, or a URI) to a FOLDER that needs no store."""
    with using_store() as store:
        from gwmatter.tracking import registry

        registry.export(store, model, folder)
    click.echo(f"Exported to {folder}; use it with --model {folder}")
