"""Sources, fetching and extraction. Import its modules by name: most of them load slowly."""
