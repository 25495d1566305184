"""Which runs become versions, and which version is the champion."""

import json
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import mlflow.artifacts
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.exceptions import MlflowException

from gwmatter.errors import InputError, require
from gwmatter.learn.model import Model
from gwmatter.tracking.runs import DESCRIPTION
from gwmatter.tracking.store import Store

CHAMPION = "champion"
_NAME = r"\w[\w.\-]{0,99}"
# The names that datasets choose for themselves, and no other dataset may take.
_BUILT_IN = r"remnant(-eos)?(-[ab])?|supernova(-coarse|-fine|-cwb)?(-slope)?"


def check_name(name: str, usual_name: str) -> None:
    require(re.fullmatch(_NAME, name), "register takes a name of letters, digits, dots and dashes")
    require(
        name == usual_name or not re.fullmatch(_BUILT_IN, name),
        f"the name {name} has other inputs or classes than this run's; use "
        f"register={usual_name} or a new name",
    )


def check_interface(store: Store, name: str, interface: dict[str, Any]) -> None:
    """A name fixes its inputs and outputs."""
    registered = _registered(store, name)
    require(
        registered is None or json.loads(registered.tags.get("interface", "null")) == interface,
        f"the model {name} is registered with other inputs or classes; choose register=NAME",
    )


def register(store: Store, run_id: str, name: str, interface: dict[str, Any]) -> str:
    """Make a finished run a version if it is the best of its benchmark, and say what happened.

    Each step can be repeated, so a later run completes a registration that was cut short.
    """
    client, run = store.client, store.client.get_run(run_id)
    tags = {
        tag: run.data.tags[tag]
        for tag in ("benchmark", "loss_name", "flaw")
        if tag in run.data.tags
    }
    loss = run.data.metrics[tags["loss_name"]]
    with store.lock():
        if _registered(store, name) is None:
            takes = f"Takes {interface['inputs']} and gives {', '.join(interface['outputs'])}."
            # On a server, another process may have just created it.
            with suppress(MlflowException):
                client.create_registered_model(name, {"interface": json.dumps(interface)}, takes)
        check_interface(store, name, interface)
        best = _best(store, name, tags["benchmark"], eligible="flaw" not in tags)
        if best is None or loss < _loss(best):
            scores = f"**Held-out scores:** {run.data.tags['scores']}"
            best = client.create_model_version(
                name,
                f"{run.info.artifact_uri}/model",
                run_id,
                tags | {"loss": repr(loss), "model": run.data.params["model"]},
                description=f"{run.data.tags[DESCRIPTION]}\n\n{scores}",
            )
        outcome = _crown(store, best) if best.run_id == run_id or "settled" not in best.tags else ""
    if best.run_id != run_id:
        return (
            f"Not registered: {name} version {best.version} does as well or better on this "
            "benchmark."
        )
    return f"Registered as {name} version {best.version}{outcome}"


def versions(store: Store, name: str | None = None) -> list[tuple[ModelVersion, bool]]:
    """Every version, and whether it is its name's champion."""
    listed = []
    for model in store.client.search_registered_models(max_results=1000):
        if name in (None, model.name) and re.fullmatch(_NAME, model.name):
            found = sorted(
                store.client.search_model_versions(f"name = '{model.name}'"),
                key=lambda v: int(v.version),
            )
            listed += [
                (version, str(version.version) == str(model.aliases.get(CHAMPION)))
                for version in found
            ]
    return listed


def promote(store: Store, name: str, version: int) -> None:
    with tempfile.TemporaryDirectory() as folder, store.lock():
        _download(store, f"models:/{name}/{version}", folder)
        store.client.set_registered_model_alias(name, CHAMPION, str(version))
        store.client.set_model_version_tag(name, str(version), "settled", "true")


def export(store: Store, uri: str, folder: Path) -> None:
    require(
        not folder.exists() or (folder.is_dir() and not any(folder.iterdir())),
        f"{folder} exists; export to a new folder",
    )
    with tempfile.TemporaryDirectory() as temporary:
        shutil.copytree(_download(store, uri, temporary), folder, dirs_exist_ok=True)


def fetch(store: Store, uri: str, trust: bool) -> Model:
    with tempfile.TemporaryDirectory() as temporary:
        folder = _download(store, uri, temporary)
        try:
            model = Model.load(folder, trust)
        except InputError as error:
            raise InputError(str(error).replace(str(folder), uri)) from None
    model.about["source"] = uri
    return model


def _download(store: Store, uri: str, folder: str) -> Path:
    uri = uri if ":/" in uri else f"models:/{uri}"
    uri += f"@{CHAMPION}" if re.fullmatch(f"models:/{_NAME}", uri) else ""
    try:
        path = Path(
            mlflow.artifacts.download_artifacts(
                uri, dst_path=folder, tracking_uri=store.uri, registry_uri=store.uri
            )
        )
    except (MlflowException, OSError, ValueError) as error:
        cause = str(error).splitlines()[0].rstrip(".")[:200]
        raise InputError(
            f"{uri} cannot be fetched ({cause}); `gwmatter models` lists what there is"
        ) from None
    require(
        (path / "model.json").exists(),
        f"{uri} is not a gwmatter model; `gwmatter models` lists what there is",
    )
    return path


def _crown(store: Store, version: ModelVersion) -> str:
    client, name, benchmark = store.client, version.name, version.tags["benchmark"]
    champion = _champion(store, name)
    reason = version.tags.get("flaw")
    if reason is None and champion is not None and champion.tags.get("benchmark") != benchmark:
        reason = f"version {champion.version} was scored on another benchmark"
    # An alias has no compare-and-set, and a server no lock, so look again after each change.
    while reason is None and (best := _best(store, name, benchmark, eligible=True)):
        champion = _champion(store, name)
        if (
            champion is not None
            and champion.tags.get("benchmark") == benchmark
            and _loss(champion) <= _loss(best)
        ):
            if str(champion.version) != str(version.version):
                reason = f"version {champion.version} does as well or better"
            break
        client.set_registered_model_alias(name, CHAMPION, best.version)
    client.set_model_version_tag(name, version.version, "settled", "true")
    if reason is None or (champion is not None and str(champion.version) == str(version.version)):
        return f", the champion: models:/{name}@{CHAMPION}"
    return (
        f", but not champion: {reason}. To promote it: gwmatter models promote {name} "
        f"{version.version}"
    )


def _best(store: Store, name: str, benchmark: str, eligible: bool) -> ModelVersion | None:
    rivals = store.client.search_model_versions(
        f"name = '{name}' AND tags.benchmark = '{benchmark}'"
    )
    rivals = [rival for rival in rivals if not (eligible and "flaw" in rival.tags)]
    return min(rivals, key=lambda rival: (_loss(rival), int(rival.version)), default=None)


def _loss(version: ModelVersion) -> float:
    return float(version.tags["loss"])


def _champion(store: Store, name: str) -> ModelVersion | None:
    number = store.client.get_registered_model(name).aliases.get(CHAMPION)
    return None if number is None else store.client.get_model_version(name, str(number))


def _registered(store: Store, name: str) -> RegisteredModel | None:
    return next(iter(store.client.search_registered_models(f"name = '{name}'")), None)
