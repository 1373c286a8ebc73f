"""What Dagster loads: the graph of the home that $LINERNOTES_HOME names."""

from linernotes.pipelines.graph import definitions
from linernotes.pipelines.home import locate_home

defs = definitions(locate_home())
