"""Tables that installed packages add to."""

from fractions import Fraction

import pytest
from installing import installed

from tutorloop.errors import InputError
from tutorloop.plugins import PluginError, PluginTable

TABLE = PluginTable("tutorloop.test_fractions", Fraction, {"half": Fraction(1, 2)})
SOURCE = "from fractions import Fraction\nTHIRD, WORD = Fraction(1, 3), 'third'"


def test_installed_entries_follow_the_built_in_ones():
    with installed(TABLE, SOURCE, a_third="THIRD"):
        TABLE.check()
        assert list(TABLE.items()) == [("half", Fraction(1, 2)), ("a_third", Fraction(1, 3))]
    with pytest.raises(InputError, match="Choose from: half"):
        TABLE.require("a_third")


@pytest.mark.parametrize(
    ("source", "value", "fault"),
    [
        ("import nowhere_at_all", "THIRD", "ModuleNotFoundError"),
        ("def (", "THIRD", "SyntaxError"),
        (SOURCE, "MISSING", "AttributeError"),
        (SOURCE, "WORD", "must be an instance of fractions.Fraction"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_still_work(source, value, fault, caplog):
    with (
        installed(TABLE, source, bad=value),
        installed(TABLE, SOURCE, package="other", good="THIRD"),
    ):
        assert (list(TABLE), TABLE.get("bad")) == (["half", "good"], None)
        assert "'bad' of the package extras" in caplog.text
        for call in (TABLE.check, lambda: TABLE.require("bad")):
            with pytest.raises(PluginError, match=f"'bad' of the package extras.*{fault}"):
                call()


def test_two_packages_with_one_name_are_both_named_and_neither_is_used():
    with installed(TABLE, SOURCE, x="THIRD"), installed(TABLE, SOURCE, package="other", x="THIRD"):
        with pytest.raises(PluginError) as error:
            TABLE.require("x")
        assert "extras" in str(error.value) and "other" in str(error.value)


def test_only_an_installed_entrys_failure_is_blamed_on_a_plugin():
    with installed(TABLE, SOURCE, third="THIRD"):
        for name, error in (("third", PluginError), ("half", ZeroDivisionError)):
            with pytest.raises(error), TABLE.running(name) as entry:
                print(entry / 0)
