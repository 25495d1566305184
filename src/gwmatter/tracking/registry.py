"""Which runs become versions, and which version is the champion."""

import json
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict
from urllib.parse import quote

import mlflow.artifacts
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.exceptions import MlflowException

from gwmatter.errors import InputError, parsing, reading, require
from gwmatter.learn.interface.contracts import Layout
from gwmatter.learn.model import QUANTILES, Model
from gwmatter.tracking.runs import DESCRIPTION, MODEL_ID, as_markdown, folder_of, page_of
from gwmatter.tracking.store import Store

CHAMPION = "champion"
# Tags whose text says why a run cannot be a champion. Stores have them under these names.
GUESSING, OPTIMISTIC = "guessing", "flaw"
_NAME = r"\w[\w.\-]{0,99}"


class Interface(TypedDict):
    inputs: Layout
    outputs: list[str]


class Link(NamedTuple):
    markdown: str
    tags: dict[str, str]
    model_id: str | None


def check_name(name: str) -> None:
    require(re.fullmatch(_NAME, name), "register takes a name of letters, digits, dots and dashes")


def check_interface(store: Store, name: str, interface: Interface) -> None:
    """A name fixes its inputs and outputs."""
    registered = _registered(store, name)
    require(
        registered is None or _interface_of(store, registered) in (None, interface),
        f"the model {name} is registered with other inputs or classes; choose register=NAME",
    )


def register(store: Store, run_id: str, name: str, interface: Interface) -> str:
    """Make a finished run a version if it is the best of its benchmark, and say what happened.

    Each step can be repeated, so a later run completes a registration that was cut short.
    """
    client, run = store.client, store.client.get_run(run_id)
    tags = {
        tag: run.data.tags[tag]
        for tag in ("benchmark", "loss_name", OPTIMISTIC)
        if tag in run.data.tags
    }
    if GUESSING in run.data.tags:
        tags.setdefault(OPTIMISTIC, run.data.tags[GUESSING])
    loss = run.data.metrics[tags["loss_name"]]
    with store.lock():
        if (registered := _registered(store, name)) is None:
            takes = _manual(name, interface)
            # On a server, another process may have just created it.
            with suppress(MlflowException):
                client.create_registered_model(name, {"interface": json.dumps(interface)}, takes)
        if registered is None or registered.tags.get("interface") != json.dumps(interface):
            check_interface(store, name, interface)
        best = _best(store, name, tags["benchmark"], eligible=OPTIMISTIC not in tags)
        if best is None or loss < _loss(best):
            scores = f"**Held-out scores:** {run.data.tags['scores']}"
            best = client.create_model_version(
                name,
                f"{run.info.artifact_uri}/model",
                run_id,
                tags | {"loss": repr(loss), "model": run.data.params["model"]},
                description=f"{run.data.tags[DESCRIPTION]}\n\n{scores}",
            )
            loading = _loading(f"models:/{name}/{best.version}")
            client.update_model_version(name, best.version, f"{best.description}\n\n{loading}")
        is_due = best.run_id == run_id or "settled" not in best.tags or not _champion(store, name)
        outcome = _make_champion(store, best) if is_due else ""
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


def champion_runs(store: Store) -> set[str]:
    """Of those that the store still has."""
    names = [model.name for model in store.client.search_registered_models(max_results=1000)]
    champions = filter(None, (_champion(store, name) for name in names))
    runs = (store.client.get_run(each.run_id).info for each in champions if each.run_id)
    return {run.run_id for run in runs if run.lifecycle_stage == "active"}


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
    folder.parent.mkdir(parents=True, exist_ok=True)
    # The files appear only once all of them are whole.
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.resolve().parent) as temporary:
        files = list(_download(store, uri, temporary).iterdir())
        folder.mkdir(exist_ok=True)
        for file in files:
            shutil.move(file, folder)


def fetch(store: Store, uri: str, trust: bool) -> Model:
    with tempfile.TemporaryDirectory() as temporary:
        folder = _download(store, uri, temporary)
        try:
            model = Model.load(folder, trust)
        except InputError as error:
            raise InputError(str(error).replace(str(folder), uri)) from None
    model.about["source"] = uri
    return model


def locate(store: Store, model: Model) -> Link:
    """Where a loaded model stands in this store, if it does."""
    source = model.about["source"]
    link = Link(as_markdown(source), {"evaluated_model": source}, None)
    with suppress(MlflowException, KeyError):
        run = store.client.get_run(model.about["run"])
        text = f"{link.markdown}, from [this run]({page_of(run)})"
        for version in store.client.search_model_versions(f"run_id = '{run.info.run_id}'"):
            page = f"#/models/{quote(version.name)}/versions/{version.version}"
            text += f"; [{as_markdown(version.name)} version {version.version}]({page})"
        tags = link.tags | {"evaluated_run": run.info.run_id}
        return Link(text, tags, run.data.tags.get(MODEL_ID))
    return link


def _manual(name: str, interface: Interface) -> str:
    inputs, outputs = interface["inputs"], ", ".join(interface["outputs"])
    takes = f"a table with the columns {', '.join(map(str, inputs))}"
    if not isinstance(inputs[0], str):
        takes = f"float32 maps of shape (event, {', '.join(map(str, inputs))})"
    is_regressor = interface["outputs"] == list(QUANTILES)
    gives = "the 5, 50 and 95% points: " if is_regressor else "the probabilities of "
    sentence = as_markdown(f"Takes {takes}, and gives {gives}{outputs}.")
    return f"{sentence}\n\n{_loading(f'models:/{name}@{CHAMPION}')}"


def _loading(uri: str) -> str:
    return f'**To load it:** `from gwmatter.tracking import load_model; load_model("{uri}")`'


def _interface_of(store: Store, registered: RegisteredModel) -> Interface | None:
    """A model that was promoted or registered in the UI has no tag, so its files tell."""
    if "interface" in registered.tags:
        return json.loads(registered.tags["interface"])
    for version in store.client.search_model_versions(f"name = '{registered.name}'", 1):
        with tempfile.TemporaryDirectory() as temporary:
            folder = _download(store, f"models:/{version.name}/{version.version}", temporary)
            with reading(version.name), parsing("a model"):
                card = json.loads((folder / "model.json").read_text())
                return {"inputs": card["layout"], "outputs": card["classes"] or list(QUANTILES)}
    return None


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
        # After a line for each file that failed, the last gives a cause.
        cause = str(error).strip().splitlines()[-1].rstrip(".")[:200]
        raise InputError(
            f"{uri} cannot be fetched ({cause}); `gwmatter models` lists what there is"
        ) from None
    require(
        (path / "model.json").exists(),
        f"{uri} is not a gwmatter model; `gwmatter models` lists what there is",
    )
    return path


def _make_champion(store: Store, version: ModelVersion) -> str:
    client, name, benchmark = store.client, version.name, version.tags["benchmark"]
    champion = _champion(store, name)
    reason = version.tags.get(OPTIMISTIC)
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
    rivals = [rival for rival in rivals if not (eligible and OPTIMISTIC in rival.tags)]
    rivals.sort(key=lambda rival: (_loss(rival), int(rival.version)))
    return next((rival for rival in rivals if _is_kept(store, rival)), None)


def _is_kept(store: Store, version: ModelVersion) -> bool:
    """`mlflow gc` removes a deleted run and its model, but leaves the version."""
    try:
        folder = folder_of(store.client.get_run(version.run_id))
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return False
    # Other machines' files may be out of sight in a shared store.
    return store.path is None or folder is None or (folder / "model" / "model.json").exists()


def _loss(version: ModelVersion) -> float:
    return float(version.tags["loss"])


def _champion(store: Store, name: str) -> ModelVersion | None:
    number = store.client.get_registered_model(name).aliases.get(CHAMPION)
    version = None if number is None else store.client.get_model_version(name, str(number))
    return version if version and (not version.run_id or _is_kept(store, version)) else None


def _registered(store: Store, name: str) -> RegisteredModel | None:
    return next(iter(store.client.search_registered_models(f"name = '{name}'")), None)
