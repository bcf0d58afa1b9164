-- Names are UTF-8 bytes in columns of any character set, so they are fetched unconverted.
SET SESSION character_set_results = binary, {{timeout}}
