"""The `Executor` interface, and its implementations over local processes and a Dask cluster."""
