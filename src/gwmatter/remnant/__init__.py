"""What a neutron-star merger leaves behind."""

from gwmatter.remnant.verdict import Verdict, predict

__all__ = ["Verdict", "predict"]
