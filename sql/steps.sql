-- Steps are found by their job: their own times are not indexed before 20.11, and miss open rows.
SELECT {{columns}}
FROM {{steps}} FORCE INDEX (PRIMARY)
WHERE ({{keys}}) AND deleted = 0
ORDER BY job_db_inx, id_step
