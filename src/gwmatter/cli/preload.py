"""What a sweep's workers need, loaded once by the process that they are forked from."""

import gc
from importlib import import_module

from gwmatter.cli import OBJECTS_BETWEEN_COLLECTIONS

gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
import_module("gwmatter.pipeline")
import_module("gwmatter.tracking.store").import_database_drivers()
gc.freeze()
