# Dagster's instance settings. A new home gets a copy as dagster/dagster.yaml, which is yours to edit.
telemetry:
  enabled: false

# The dialog that asks for an e-mail address.
nux:
  enabled: false

# Standard output stays with the terminal, where the progress bars are. Events are still logged.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

# One queued run at a time uses each pool: `services` (their quotas) and `training` (the cores).
# Runs from the command line skip the queue, and take turns through the home's file locks.
concurrency:
  runs:
    max_concurrent_runs: 4
  pools:
    default_limit: 1
    granularity: run

freshness:
  enabled: true

retention:
  sensor:
    purge_after_days: 7
