-- Only for suspect jobs that lost a node and do not name it. The low bits of state are 1 for DOWN.
SELECT time_start, node_name FROM {{events}}
WHERE time_start BETWEEN {{from}} AND {{to}} AND state & 15 = 1 AND node_name <> ''
ORDER BY time_start
