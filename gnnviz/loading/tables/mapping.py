"""A JSON object from each node's id to its class or its features, as a node table."""

import json
import re

from gnnviz.errors import GnnvizError
from gnnviz.loading.tables.grid import Grid, collect
from gnnviz.loading.values import text
from gnnviz.storage import limits

_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:\s*(\[\s*[-\d\]]|[-\d"])')


def recognises(data: bytes) -> bool:
    return bool(_START.match(data)) and not re.search(rb'"(nodes|edges|links)"\s*:', data)


def read(data: bytes) -> Grid:
    limits.check_json(data.decode("latin-1"))
    try:
        entries = json.loads(data)
    except ValueError as error:
        raise GnnvizError(f"The JSON is damaged: {error}. Mend it, or give a CSV.") from None
    rows = [("id", "values"), *((name, text(value)) for name, value in entries.items())]
    return collect(enumerate(rows))
