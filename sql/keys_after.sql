SELECT job_db_inx FROM {{jobs}} WHERE time_end >= {{from}} ORDER BY time_end LIMIT {{count}}
