"""A class's log in DataShop's format."""

import csv
from datetime import datetime


def test_the_log_exports_as_datashop_transactions(school):
    talk = school.begin(school.student("Zebedee"), school.assign())
    talk.say("hint")
    talk.answer()
    talk.say("=1+\t1", "qwerty &&", "41", "42")

    def export(query=""):
        text = b"".join(school.teacher.get(f"{school.url}log.csv?datashop{query}")).decode()
        assert "Zebedee" not in text
        return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))

    rows = export("&identified=on")
    for row in rows:
        assert None not in (*row, *row.values())
        assert all(row[name] for name in ("Anon Student Id", "Session Id", "Level (Lesson)"))
        assert datetime.strptime(row["Time"], "%Y-%m-%d %H:%M:%S.%f")
    names = ("Student Response Type", "Step Name", "Problem View", "Outcome", "Input", "KC (Skill)")
    assert [[row[name] for name in names] for row in rows[:1] + rows[2:]] == [
        ["HINT_REQUEST", "lesson#drawn", "1", "HINT", "", "adding"],
        ["ATTEMPT", "lesson#fixed", "1", "INCORRECT", "'=1+ 1", "adding"],
        ["ATTEMPT", "lesson#fixed", "1", "INCORRECT", "41", "adding"],
        ["ATTEMPT", "lesson#fixed", "1", "CORRECT", "42", "adding"],
    ]
    assert {row["Input"] for row in export()} == {""}
