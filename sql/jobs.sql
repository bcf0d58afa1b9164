SELECT {{columns}}
FROM {{jobs}} j FORCE INDEX (PRIMARY)
WHERE ({{keys}}) AND deleted = 0
ORDER BY job_db_inx
