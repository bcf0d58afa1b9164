-- Open steps are never purged, so only ended ones show how far back the table is whole.
SELECT job_db_inx FROM {{steps}} FORCE INDEX (PRIMARY) WHERE time_end > 0
ORDER BY job_db_inx LIMIT {{count}}
