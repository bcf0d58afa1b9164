-- The limit comes before the filter, so that a node which never runs jobs costs no long search.
SELECT job_db_inx
FROM (SELECT job_db_inx, nodelist FROM {{jobs}} WHERE time_end > 0 AND time_end < {{to}}
      ORDER BY time_end DESC LIMIT {{count}}) recent
WHERE {{filter}}
