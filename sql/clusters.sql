SELECT name FROM cluster_table ORDER BY name
