"""Finding the first wrong step."""

from tutorloop.socratic import first_wrong_step


def test_first_wrong_step():
    problem, reference = "Six bags hold 7 apples each. 5 are eaten.", "6 * 7 = 42\n42 - 5 = 37"
    assert first_wrong_step(problem, reference, ["6 x 7 = 42", "42 - 5 = 37"]) is None
    assert first_wrong_step(problem, reference, ["6 x 7 = 42", "42 + 5 = 47", "47"]) == 1
    assert first_wrong_step(problem, reference, ["6 + 7 = 13", "13 - 5 = 8"]) == 0
    assert first_wrong_step(problem, reference, []) is None
