"""The jobs that run without a coder: import, prepare, export and nightly."""
