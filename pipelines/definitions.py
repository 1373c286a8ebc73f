"""What Dagster loads: the graph of the home that $LINERNOTES_HOME names."""

from linernotes.home import locate_home
from linernotes.pipelines.defs.graph import definitions

defs = definitions(locate_home())
