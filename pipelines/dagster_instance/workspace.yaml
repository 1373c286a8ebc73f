# Dagster keeps a schedule's state under its location's name, so this must stay the one in pyproject.toml.
load_from:
  - python_module:
      module_name: linernotes.pipelines.definitions
      location_name: linernotes
