"""A link is recorded as the app draws it."""

import json
from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pytest

from gnnviz.figures.tabs import TABS
from gnnviz.lessons.files import BUILT_IN, lessons_in
from gnnviz.lessons.format import PAGES
from gnnviz.publishing import lessons, pictures, plan
from gnnviz.publishing.sources import Source, place_of

RUN = "data=friends&model=gcn&epochs=3"
LINKS = [
    "/network?data=friends&stages=3&node=Ben&cover=Ann",
    "/network?data=karate&model=gcn&seed=0",  # as the address bar has the small example
    f"/inspect?{RUN}&view=influence&node=Dan&epoch=1",
    f"/inspect?{RUN}&view=what-if&node=Dan&edits=0_7~2_1_4.5",
    f"/embeddings?{RUN}&method=PCA&layer=output-layer",
    f"/compare?{RUN}&view=disagreement",
    "/spectral?data=friends&view=depth&signal=kind:impulse,node:2",
    "/limits?data=friends&view=telling-graphs-apart&pair=hexagon&round=1",
    "/graph?data=toy-molecules",
]


def as_sent(payload):
    """As `Visitor.view` reads it, but with every array."""
    return unpacked(payload.packed())


def unpacked(data):
    end = 4 + int.from_bytes(data[:4], "little")

    def restored(entry):
        if "$array" not in entry:
            return entry
        found = np.frombuffer(data[end + entry["from"] : end + entry["to"]], entry["$array"])
        return [None if value != value else value for value in found.tolist()]

    return json.loads(data[4:end], object_hook=restored)


def test_each_recording_is_what_the_app_sends(visit):
    async def steps(visitor):
        for address in LINKS:
            place = place_of(address)
            await visitor.open(place.page, urlencode(place.query))
            await visitor.settle()
            await visitor.until(lambda: visitor.view().get("view") not in (None, "waiting"))
            sent = unpacked(visitor.picture())
            recorded = as_sent(pictures.picture(Source.of(place)).payload)
            assert [key for key in sent if sent[key] != recorded.get(key)] == [], address

    visit(steps)


def test_a_click_in_a_collection_keeps_its_page():
    replies = pictures.picture(Source.of(place_of(LINKS[-1]))).payload.values["replies"]
    (click,) = (r["values"] for r in replies if r["message"] == {"graph": 14, "list": 0})
    assert (click["large"]["graph"], click["gallery"]["page"]) == (14, 1)
    assert click["gallery"]["chosen"] == 14


def test_every_built_in_lesson_and_every_laboratory_can_be_published():
    gallery = plan.of_file(plan.GALLERY)
    gallery.check()
    shown = [view.source for view in gallery.views]
    assert {*PAGES} - {source.page for source in shown} == {"network", "graph", "compare"}
    assert {source.tab for source in shown if source.page == "limits"} == {*TABS["limits"]}
    for lesson in lessons_in(BUILT_IN)[0].values():
        shown += [work for work in lessons.work_of(lesson) if isinstance(work, Source)]
    assert all(map(pictures.drawing_of, shown))


def test_another_model_keeps_the_parameters_that_it_shares():
    source = Source.of(
        place_of("/train?data=karate&model=gat&model.heads=2&model.layers=3&epoch=9")
    )
    changed = {"data": "karate", "model": "gcn", "model.layers": "3"}
    assert dict(source.with_values({"model": "gcn"}).query) == changed


def test_the_small_example_is_varied_whatever_model_its_address_names():
    source = Source.of(place_of("/?data=karate&model=gcn&seed=0&model.hidden=16"))
    assert source.with_values({"model.layers": "3"}).example == replace(source.example, layers=3)


def test_a_site_of_too_many_pictures_is_refused_with_its_size():
    (view,) = plan.of_links([f"/train?{RUN}"]).varying({"seed": [*map(str, range(200))]}).views
    with pytest.raises(Exception, match="2,200 pictures"):
        plan.Site(views=tuple(replace(view, name=str(n)) for n in range(11))).check()
