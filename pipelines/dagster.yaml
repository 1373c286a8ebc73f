# Dagster's instance settings. A new home gets a copy as dagster/dagster.yaml, which is yours to edit.
telemetry:
  enabled: false

# Standard output stays with the terminal, where the progress bars are. Events are still logged.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
