"""What-if studies: one file from question to answer, on a laptop or a cluster.

A study file (`spec`) becomes `axes`, whose product is a `plan` of cells. `workers` run the
`cells`, a `journal` keeps them as they finish, and `tables` and a `report` are made from it.
"""

from foragesim.studies.result import Study, open_study
from foragesim.studies.running import study

__all__ = ["Study", "open_study", "study"]
