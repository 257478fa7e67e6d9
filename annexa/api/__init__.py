"""The REST API's shared parts, and its endpoints for projects and jobs."""
