"""Which rule does a forager follow, and could an experiment tell?"""

from foragesim.scoring.log import Log, read_log

__all__ = ["Log", "read_log"]
