import csv
import io
from collections import Counter

import gnnviz
from gnnviz.embedding.frames import Method
from gnnviz.figures.embeddings import coordinates, series_of


def test_each_picture_of_before_and_after_has_its_own_label_in_the_table():
    run = gnnviz.train("karate", "gcn", epochs=2)._run
    series = series_of("before-and-after", run, 2, "Hidden layer 1", Method())
    table = coordinates(run.task, {subject: one.embedding(run) for subject, one in series.items()})
    rows = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert Counter(row["frame"] for row in rows) == {
        "PCA, raw features": 34,
        "PCA, hidden layer 1, untrained": 34,
        "PCA, hidden layer 1, epoch 2": 34,
    }
