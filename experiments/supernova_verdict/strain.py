"""The real strain that the checks share."""

from experiments.tools import data_folder

STRAIN = data_folder() / "strain"
PAIRS = {
    int(h1.stem.split("-")[-2]): [h1, h1.with_name(h1.name.replace("H-H1", "L-L1"))]
    for h1 in sorted(STRAIN.glob("H-*"))
}
GALACTIC_CENTRE = {"ra": 266.4, "dec": -29.0}
