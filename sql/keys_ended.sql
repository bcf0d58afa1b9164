-- From 15.08 the index on time_end answers this alone.
SELECT job_db_inx FROM {{jobs}} WHERE time_end >= {{from}} AND time_end < {{to}}
