"""What Dagster loads: the graph of the home that $LINERNOTES_HOME names."""

from linernotes.home import locate_home
from linernotes.pipelines.defs.graph import own_definitions

defs = own_definitions(locate_home())
