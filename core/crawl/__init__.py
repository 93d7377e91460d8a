"""The crawl: from a team's sources to stored articles. Most of its modules load slowly.

`crawler` runs it. `listings` reads a source's links, `links` picks those to follow, `stories`
follows one through `fetching`, and `extraction` reads the page that it leads to.
"""
