"""The desk's screens. Each is built on `base`, and none imports the app."""
