SELECT job_db_inx FROM {{jobs}} WHERE time_end = 0 AND time_start > 0 AND time_start < {{to}}
