"""The file formats that are both imported and exported, and what every reader of files shares.

A format that goes only one way is in `pipeline/intake/` or `pipeline/export/`.
"""
