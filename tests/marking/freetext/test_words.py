"""Mending typos."""

import pytest

from tutorloop.marking.freetext.words import Vocabulary


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("presure", "pressure"),
        ("perssure", "pressure"),
        ("nitrite", "nitrite"),
        ("hypotension", "hypotension"),
        ("efferent", "efferent"),
        ("alkine", "alkine"),  # as near to one term as to the other
        ("chemoreceptor", "chemoreceptor"),
        ("doesn't", "does not"),
    ],
)
def test_typos_are_mended_but_terms_never_become_other_terms(typed, read):
    known = Vocabulary(["pressure nitrate hypertension afferent alkane alkene baroreceptor"])
    assert " ".join(known.words(typed)) == read
