"""Text tables and the cache: the file handling that both problems share."""
