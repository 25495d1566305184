from pathlib import Path

import pytest
from experiments.pages import markdown, write_results
from experiments.tools import held_out, pick, sweep


def test_a_sweep_is_trained_once_and_its_runs_are_picked_by_their_parameters(store):
    overrides = ("model=constant", "split.repeats=1", "dataset.classifier=a,b")
    runs = sweep("study", *overrides)
    assert [run.info.status for run in runs] == ["FINISHED"] * 2
    for classifier, own, other in (("a", "not_prompt", "surviving"), ("b", "surviving", "not_")):
        columns = " ".join(held_out(pick(runs, dataset__classifier=classifier, split__repeats=1)))
        assert own in columns and other not in columns
    for several_or_none in ({"model": "constant"}, {"dataset__classifier": "c"}):
        with pytest.raises(ValueError, match="values to unpack"):
            pick(runs, **several_or_none)

    # A second sweep of the study gets its own jobs only, and trains none that are finished.
    (again,) = sweep("study", *overrides[:2], "dataset.classifier=b")
    assert again.info.run_id == pick(runs, dataset__classifier="b").info.run_id
    assert not store.client.search_registered_models()


def test_results_are_written_and_printed(capsys):
    write_results("new/study", {"Scores": markdown(["model", "MCC"], [["a", 0.5]]), "Note": "Few."})
    text = "## Scores\n\n| model | MCC |\n| --- | --- |\n| a | 0.5 |\n\n## Note\n\nFew.\n"
    assert Path("new/study/results.md").read_text() == text
    assert text in capsys.readouterr().out
    write_results("new/study", {"Note": "Many.", "More": "New."}, keep=True)
    assert Path("new/study/results.md").read_text() == text.replace(
        "Few.", "Many.\n\n## More\n\nNew."
    )
