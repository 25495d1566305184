import numpy as np
import pytest
from support import GPS, write_gwosc

from gwmatter.errors import InputError
from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.generation.noise import load_noise


def test_gaps_and_flagged_seconds_are_left_out_and_blocks_share_no_noise():
    write_gwosc(
        "H1",
        64,
        flags={20: 0, 40: 3},
        edit=lambda samples: samples[20 * 4096 : 21 * 4096].fill(np.nan),
    )
    write_gwosc("L1", 64)
    noise = load_noise("strain", ["H1", "L1"])
    shares = [
        [piece.start - GPS for pieces in noise.part(k, 3).stretches for piece in pieces]
        for k in range(3)
    ]
    seconds = [start + k for share in shares for start in share for k in (0, 1)]
    assert len(seconds) == len(set(seconds)) > 50
    assert not {0, 19, 20, 21, 40, 63} & set(seconds)
    assert noise.draw(20, np.random.default_rng(0))[0].std() == pytest.approx(
        (1600 / 2048) ** 0.5, rel=0.04
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"edit": lambda samples: samples[9000:9001].fill(np.nan)}, "NaNs"),
        ({"seconds": 4}, "too short"),
        ({"rate": 2048}, "2048 Hz"),
        ({"detector": "V1"}, "no L1 strain"),
    ],
)
def test_unusable_strain_is_refused(settings, cause):
    write_gwosc("H1")
    write_gwosc(**{"detector": "L1"} | settings)
    with pytest.raises(InputError, match=cause):
        Supernovae(events=50, noise="strain").load()
