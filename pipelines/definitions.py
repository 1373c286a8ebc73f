"""What Dagster loads: the graph of the home that $LINERNOTES_HOME names."""

from pipelines.graph import definitions
from pipelines.home import locate_home

defs = definitions(locate_home())
