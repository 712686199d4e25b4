"""What there is for hipDNN beyond the methods of a loaded config."""

from workbench.formats.hipdnn.engines import engine_id
from workbench.formats.hipdnn.model import json_schema
from workbench.formats.hipdnn.write import WriteRefused, write_results
from workbench.stats.stop_rule import replay_stop_rule

__all__ = ["WriteRefused", "engine_id", "json_schema", "replay_stop_rule", "write_results"]
