"""Several tables of mergers as one dataset."""

from pathlib import Path

import pytest

from gwmatter.config import compose_config
from gwmatter.errors import InputError
from gwmatter.plan import make_plan
from gwmatter.remnant.mergers import Mergers

MINE = """eos,eos_family,m1,m2,lambda_tilde,Result
sly 4,soft,1.4,1.4,300,BH
SLy9,soft,1.3,1.3,550,NS
BHBLP,hyperons,1.3,1.3,1050,NS
Togashi,variational,1.5,1.5,200,BH
"""


def test_a_joined_table_shares_families_and_leaves_the_first_tables_rows_as_they_were():
    Path("mine.csv").write_text(MINE)
    codes = "dataset.columns={class:Result}", "dataset.classes={BH:prompt,NS:not_prompt}"
    rows = make_plan(compose_config("dataset.path=[embedded,mine.csv]", *codes)).data.rows
    alone = Mergers().load().rows
    assert rows["table"].tolist() == ["embedded"] * len(alone) + ["mine.csv"] * 4
    assert rows[["id", "group"]][:-4].values.tolist() == alone[["id", "group"]].values.tolist()
    assert rows["group"][-4:].tolist() == ["SLy", "SLy", "DD2", "variational"]
    assert rows["id"].is_unique and set(rows["reference"][-4:]) == {"mine.csv"}


def test_a_joined_table_may_lack_what_the_others_have():
    Path("bare.csv").write_text("m1,m2,lambda_tilde,class\n1.5,1.5,200,prompt\n1.3,1.3,700,HMNS\n")
    paths = ["embedded", "bare.csv"]
    rows = Mergers(path=paths, evidence="time").load().rows
    assert len(rows) == 79 + 2 and set(rows["group"][-2:]) == {"bare.csv"}
    with pytest.raises(InputError, match=r"^bare\.csv: .* needs a max_mass"):
        Mergers(path=paths, max_mass=True).load()
    with pytest.raises(InputError, match="each once"):
        Mergers(path=["bare.csv", "./bare.csv"]).load()
