-- The columns of a table tell which release of slurmdbd made it.
SELECT * FROM {{table}} LIMIT 0
