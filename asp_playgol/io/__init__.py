"""Input and output: files, streams, YAML and JSON documents, and tables."""
