"""Finding the answer in what a student types. The replies were invented for these tests."""

import pytest

from tutorloop.marking import check_maths

REPLIES = """
-6 ¦ I think it's -6 ¦ correct
-6 ¦ its-6 ¦ correct
-6 ¦ negitive 6 ¦ correct
-6 ¦ Is it −6? ¦ correct
-6 ¦ answer: -6 ¦ correct
-6 ¦ the answer = -6. ¦ correct
-6 ¦ d = -6 right? ¦ correct
-6 ¦ **-6** ¦ correct
-6 ¦ "-6" ¦ correct
-6 ¦ $-6$ ¦ correct
-6 ¦ -6 😅 ¦ correct
-6 ¦ -6 (I think) ¦ correct
-6 ¦ -6 - not sure though ¦ correct
-6 ¦ idk maybe -6 ¦ correct
-6 ¦ I'm not sure but -6 ¦ correct
-6 ¦ I have no idea, -6? ¦ correct
6 ¦ negitive 6 ¦ incorrect
6 ¦ minus six ¦ incorrect
6 ¦ it's a 6 ¦ correct
6 ¦ Six. ¦ correct
6 ¦ it's 6! ¦ correct
6 ¦ this one is 6 ¦ correct
6 ¦ how about 6 ¦ correct
6 ¦ isn't it 6? ¦ correct
6 ¦ 6 lol ¦ correct
6 ¦ uh 6 ig ¦ correct
6 ¦ = 6 ¦ correct
6 ¦ +6 ¦ correct
6 ¦ you add 6 each time ¦ correct
6 ¦ x is 6 ¦ correct
6 ¦ half of 12 ¦ correct
6 ¦ 6 apples ¦ correct
6 ¦ 6cm ¦ correct
6 ¦ 6 m ¦ correct
6 ¦ 6 km/h ¦ correct
6 ¦ 6 cm² ¦ correct
6 ¦ 6 thousand ¦ incorrect
6 ¦ less than 6 ¦ unreadable
6 ¦ 6m ¦ ambiguous
6 ¦ 6! ¦ ambiguous
6 ¦ it goes down by 6 ¦ ambiguous
6 ¦ 6 or 7? ¦ ambiguous
6 ¦ either 6 or maybe 7 ¦ ambiguous
6 ¦ it's 6, or maybe 7 ¦ ambiguous
6 ¦ between 6 and 7 ¦ ambiguous
6 ¦ 5,6,7 ¦ ambiguous
6 ¦ it's 6, 7, 8 ¦ ambiguous
6 ¦ x=6 or x=7 ¦ ambiguous
6 ¦ 6 7 ¦ unreadable
6 ¦ 6 + ¦ unreadable
6 ¦ (6 ¦ unreadable
6 ¦ I don't think it's 6 ¦ no_answer
6 ¦ 6 is wrong ¦ no_answer
6 ¦ anything but 6 ¦ no_answer
6 ¦ it's not 5 or 6 ¦ no_answer
6 ¦ 6... wait no ¦ no_answer
6 ¦ why is it 6 ¦ no_answer
6 ¦ how do I do step 6 ¦ no_answer
6 ¦ ok ¦ no_answer
6 ¦ не знаю ¦ no_answer
6 ¦ да 6 ¦ correct
6 ¦ I don't know ¦ no_answer
2n+1 ¦ I really do not know ¦ no_answer
2n+1 ¦ i have no idea ¦ no_answer
2n+1 ¦ r u there ¦ no_answer
6 ¦ k ¦ no_answer
6 ¦ asdfgh ¦ no_answer
6 ¦ ??? ¦ no_answer
6 ¦ 🙂 ¦ no_answer
1 ¦ give me one more hint ¦ no_answer
1 ¦ that's a hard one ¦ no_answer
1 ¦ one sec ¦ no_answer
2 ¦ can I have hint 2 ¦ no_answer
2 ¦ give me 2 minutes ¦ no_answer
8 ¦ not 6, it's 8 ¦ correct
8 ¦ not 6 but 8 ¦ correct
8 ¦ its not 6 its 8 ¦ correct
8 ¦ 8 not 6 ¦ correct
8 ¦ 8 (not 6) ¦ correct
8 ¦ 6 no 8 ¦ correct
8 ¦ 6, sorry I mean 8 ¦ correct
8 ¦ I thought it was 6 but it's 8 ¦ correct
6 ¦ I thought it was 6 but it's 8 ¦ incorrect
6 ¦ 6, sorry I mean 8 ¦ incorrect
14 ¦ 14 because you add 3 ¦ correct
3 ¦ 14 because you add 3 ¦ incorrect
14 ¦ 14 cos you add 3 ¦ correct
14 ¦ you add 3 so 14 ¦ correct
14 ¦ add 3 to get 14 ¦ correct
14 ¦ 11+3 is 14 ¦ correct
14 ¦ term 5 is 14 ¦ correct
14 ¦ the fifth term is fourteen ¦ correct
14 ¦ a(5) = 14 ¦ correct
14 ¦ a5 = 14 ¦ correct
14 ¦ when n = 5 it's 14 ¦ correct
14 ¦ 14 when n = 5 ¦ correct
1/2 ¦ 1/2 or 0.5 ¦ correct
1/3 ¦ a third ¦ correct
0.2 ¦ twenty percent ¦ correct
2n+1 ¦ I think it's 2n + 1 I guess ¦ correct
2n+1 ¦ the nth term is 2n+1 ¦ correct
2n+1 ¦ two n plus one ¦ correct
2+3i ¦ 2 + 3i i think ¦ correct
ab+ac ¦ maybe ab + ac? ¦ correct
sin(x) ¦ I got sin x ¦ correct
x ¦ the answer is x ¦ correct
x^2 ¦ x2 ¦ unreadable
x < 3 ¦ x is less than 3 ¦ correct
x = 4 ¦ so x equals 4 ¦ correct
x = 4 ¦ 4 or 5 ¦ incorrect
3, 5, 7 ¦ the first three terms are 3, 5 and 7 ¦ correct
{2, 3} ¦ I got 2 and also 3 ¦ correct
x=1, y=2 ¦ x is 1 and y is 2 ¦ correct
(2, 3) ¦ the point is (2, 3)! ¦ correct
n! ¦ it's n! ¦ correct
"""


@pytest.mark.parametrize("row", REPLIES.strip().splitlines())
def test_reply(row):
    key, reply, verdict = row.split(" ¦ ")
    assert check_maths(key, reply).verdict == verdict


@pytest.mark.parametrize("reply", ["1,5", "6 or 7", "not 6, it's 8", "2 1/2", "5!", "1 000"])
def test_the_keys_value_never_settles_a_reading(reply):
    keys = ["1.5", "15", "6", "7", "8", "1", "2.5", "5", "120", "1000"]
    assert len({check_maths(key, reply).reading for key in keys}) == 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("2(x+1", "a closing “)” is missing"),
        ("3 +", "something is missing after the “+”"),
        ("x2", "“x2” could be x^2 or 2x"),
        (r"\fraq{1}{2}", r"I don't know the command \fraq"),
    ],
)
def test_it_says_what_it_could_not_read(reply, reason):
    assert check_maths("x", reply).detail == reason
