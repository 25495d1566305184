import pytest

from gwmatter.files.cache import cached


def test_an_interrupted_write_leaves_nothing_and_a_whole_one_is_kept():
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("test/entry", interrupted)
    assert cached("test/entry", lambda path: path.write_text("whole")).read_text() == "whole"
    assert cached("test/entry", interrupted).read_text() == "whole"
