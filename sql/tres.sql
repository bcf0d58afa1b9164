-- From 15.08. The ids of GPU usage are each site's own.
SELECT id, type, name FROM tres_table
