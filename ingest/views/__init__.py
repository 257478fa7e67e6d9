"""The pages and downloads of ingest."""
