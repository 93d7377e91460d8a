"""What a count should come to, worked out by pandas from the exported tables alone."""

import io
from collections import Counter

import numpy as np
import pandas as pd

from nightdesk.core.pipeline.export import export

LISTS = {"tag": "tags", "violation": "victim_violations", "type": "victim_types"}
COLUMNS = {"sex": "victim_sex", "age": "victim_age_group", "perpetrator": "perpetrator_type"}


def exported(dataset, codebook, query="", exact=False):
    file = io.BytesIO()
    export(dataset, f"{codebook}-csv", file, query, exact=exact)
    file.seek(0)
    texts = dict.fromkeys(
        ("date", "venue", "city", "region", "country", "size_text", "title"), "str"
    )
    lists = dict.fromkeys(("tags", "violations", "victim_violations", "victim_types"), "str")
    return pd.read_csv(file, dtype=texts | lists, keep_default_na=False, na_values=[""])


def having(column, name):
    return column.fillna("").str.split("; ").map(lambda names: name in names).astype(bool)


def km_from(table, latitude, longitude):
    """By the spherical law of cosines, where nightdesk uses haversines."""
    y, y0, x = np.radians(table.latitude), np.radians(latitude), table.longitude - longitude
    cosine = np.sin(y) * np.sin(y0) + np.cos(y) * np.cos(y0) * np.cos(np.radians(x))
    return 6371 * np.arccos(cosine.clip(-1, 1))


def _labels(table, name):
    periods = {"year": 4, "month": 7, "day": 10}
    if name in periods:
        return table.date.where(table.date.str.len() >= periods[name]).str[: periods[name]]
    if name == "week":
        return pd.to_datetime(_labels(table, "day")).dt.strftime("%G-W%V")
    if name == "town":
        return (table.city + ", " + table.region.fillna(table.country)).fillna(table.city)
    if name in LISTS:
        column = table[LISTS[name]]
        column = column.fillna(table.violations) if name == "violation" else column
        return column.str.split("; ")
    return table[{"size": "attendees", **COLUMNS}.get(name, name)]


def by_pandas(table, names):
    """Each group's figures, as `counted` gives them."""
    keys = [f"by_{name}" for name in names]
    table = table.assign(**{f"by_{name}": _labels(table, name) for name in names})
    for name in set(names) & LISTS.keys():
        table = table.explode(f"by_{name}")
    figures = {"events": ("event_id", "nunique")}
    if "attendees" in table:
        table = table.assign(unsized=table.attendees.isna())
        figures |= {"attendees": ("attendees", "sum"), "unsized": ("unsized", "sum")}
    else:
        table = table.assign(heads=table.victim_size.fillna(1) * table.victim_code.notna())
        figures |= {"victims": ("heads", "sum")}
    sums = table.groupby(keys, dropna=False).agg(**figures).reset_index().astype(object)
    return Counter(map(tuple, sums.where(sums.notna(), None).values.tolist()))


def counted(result):
    return Counter(result.rows)
