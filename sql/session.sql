-- Names are UTF-8 bytes in columns of any character set, so they are fetched unconverted.
-- The connection is idle while logs are fetched and read, which a short wait_timeout would end.
SET SESSION character_set_results = binary, wait_timeout = 86400, {{timeout}}
