"""Grouping replies that say the same thing."""

from samples.free_text import EMBEDDERS

from tutorloop.marking.freetext.grouping import group
from tutorloop.marking.freetext.words import Vocabulary


@EMBEDDERS
def test_opposites_never_share_a_group(embedder):
    counts = {"the can gets rusty": 1, "the gas pressure goes down a lot": 2}
    counts |= {"the gas pressure goes up a lot": 2, "gas pressure goes up a lot i think": 1}
    groups = group(counts, Vocabulary([]), embedder)
    assert [set(found) for found in groups] == [
        set(list(counts)[2:]),
        {list(counts)[1]},
        {"the can gets rusty"},
    ]
