"""From a file to a `Filing`. Nothing here imports Django."""
