-- slurmdbd moves this on every hour, even for a cluster that runs no job.
SELECT hourly_rollup FROM {{table}}
