"""Which answers have the same value."""

import pytest

from tutorloop.errors import InputError
from tutorloop.marking import Verdict, check_maths


def pairs(table):
    return [tuple(line.split(" ¦ ")) for line in table.strip().splitlines()]


EQUAL = r"""
2*x ¦ 2x
x^2+x ¦ x(x+1)
2.5 ¦ 2 1/2
2.5 ¦ 2½
2.5 ¦ 2\frac{1}{2}
-2.5 ¦ -2 1/2
0.5 ¦ 50%
1.5 ¦ 1,5
1000 ¦ 1 000
1234567.5 ¦ 1.234.567,5
12000 ¦ 12,000
0.051 ¦ 5.1e-2
0.051 ¦ 5.1 x 10^-2
0.051 ¦ 5.1×10⁻²
5.79 ¦ $5.79
sqrt(2) ¦ √2
2sqrt(3) ¦ \sqrt{12}
x sqrt(2) ¦ √2x
x^2 ¦ x²
abs(x) ¦ |x|
abs(x) ¦ sqrt(x^2)
abs(x)abs(y) ¦ |x||y|
a_n + 1 ¦ 1 + a_{n}
a_n + 1 ¦ 1 + aₙ
a(n-1) + 3 ¦ 3 + a_{n-1}
-2 ¦ (-8)^(1/3)
-2 ¦ ∛-8
3 ¦ log2(8)
3 ¦ log 1000
3 ¦ \log_{2} 8
1/2 ¦ sin(30°)
1/2 ¦ \sin\left(\frac{\pi}{6}\right)
pi/2 ¦ sin^-1(1)
sin(2x) ¦ 2 sin x cos x
2i ¦ sqrt(-4)
2i ¦ (1+i)^2
30 ¦ 30°
(-6)^n ¦ (-6)^n
(-6)^n ¦ (-1)^n 6^n
x/6 ¦ (x-0)/6
(x-a)^600 ¦ (a-x)^600
2^(n+1) ¦ 2*2^n
n! ¦ n(n-1)!
binomial(n, 2) ¦ n(n-1)/2
ln(x-100) + ln(2) ¦ ln(2x-200)
{0.5,1} ¦ {1/2,1}
{1, 2} ¦ 2, 1
{1, 2} ¦ 2,1
{1, 2} ¦ 2 or 1
{1, 2} ¦ x = 2 or x = 1
{1, 2} ¦ x=2, x=1
{1, 2} ¦ x = 2 and x = 1
{1.5, 2.5} ¦ 1,5; 2,5
{} ¦ no solution
{} ¦ ∅
{(1,2), (3,4)} ¦ (3,4), (1,2)
x=3 or x=-3 ¦ ±3
x=3 or x=-3 ¦ x = +-3
x=3 or x=-3 ¦ x = 3 or -3
x=3 or x=-3 ¦ plus or minus 3
x=3 or x=-3 ¦ |x| = 3
1±sqrt(2) ¦ 1-√2 and 1+√2
3, 7, 11 ¦ 3,7,11
3, 7, 11 ¦ 3 7 11
3, 7, 11 ¦ 3, 7 and 11
3, 7, 11 ¦ 3, 7, 11, ...
100, 200 ¦ 100,200
1000, 2000 ¦ 1,000, 2,000
(1, 2) ¦ x = 1, y = 2
(1, 2) ¦ y = 2 and x = 1
x=1, y=2 ¦ (1,2)
x=1 and y=2 ¦ x+y=3 and x-y=-1
x^2+y^2=5 and x^2-y^2=3 ¦ x=±2 and y=±1
xy=6 and x+y=5 ¦ (x=2 and y=3) or (x=3 and y=2)
a^2+b^2=1 and a=b ¦ a=b and 2b^2-1=0
sqrt(x+7)=x+1 ¦ x=2
e^(2x)-3e^x+2=0 ¦ x=0 or x=ln(2)
xy>0 ¦ (x>0 and y>0) or (x<0 and y<0)
1/(2sqrt(2)) ¦ 0.5/sqrt(2)
sqrt(2) ¦ max(0.5, 2^0.5)
1/6 ¦ 0.1\overline{6}
10 ¦ \binom{5}{2}
2 ¦ \lfloor 2.5 \rfloor
5 ¦ 5 \text{ cm}
x1+x2 ¦ x_2+x1
x=1, y=2 ¦ x=1 y=2
a(1)=3, a(n)=a(n-1)+2 ¦ a1=3 an=an-1+2
a(1)=3, a(n)=a(n-1)+2 ¦ a(1) = 3 a(n) = a(n-1) + 2
a(1)=3, a(n)=a(n-1)+2 ¦ a(1) = 3. a(n) = a(n-1) + 2.
[[1,2],[3,4]] ¦ [1, 2; 3, 4]
x+y+z=6, x-y=-1, z=3 ¦ x=1, y=2, z=3
(1, 3] ¦ 1 < x <= 3
(1, 3] ¦ 3 ≥ x > 1
x >= 2 ¦ [2, ∞)
x >= 2 ¦ x ∈ [2, oo)
x >= 2 ¦ {x | x >= 2}
x >= 2 ¦ x is at least 2
x != 2 ¦ (-inf, 2) U (2, inf)
(-inf, inf) ¦ all real numbers
1/x > 1 ¦ 0 < x < 1
|x-1| < 2 ¦ -1 < x < 3
y < 2x+1 ¦ 2x - y > -1
2^x = 1024 ¦ x = 10
sqrt(x-2) = 0 ¦ x = 2
(x-1)^3 = 0 ¦ x = 1
x^3 = 8 ¦ x = 2
3x = 9 ¦ x(3) = 9
[[1,2],[3,4]] ¦ \begin{bmatrix} 1 & 2 \\ 3 & 8/2 \end{bmatrix}
a(1)=3, a(n)=a(n-1)+2 ¦ a_1 = 3, a_{n+1} = a_n + 2
a(1)=3, a(n)=a(n-1)+2 ¦ a(n) = 2 + a(n-1) and a(1) = 3
a(1)=3, a(n)=a(n-1)+2 ¦ a1 = 3, an = an-1 + 2
a(1)=3, a(n)=a(n-1)+2 ¦ a_1=3; a_n=a_n-1+2
a(1)=3, a(n)=a(n-1)+2 ¦ u(1) = 3, u(k) = u(k-1) + 2 for k > 1
a(1)=3, a(n)=a(n-1)+2 ¦ a(n) = a(n-1) + 2 where a(1) = 3
a(1)=3, a(n)=a(n-1)+2 ¦ a(n) = 2n + 1
a(n)=2n+1 ¦ an = 3 + 2(n-1)
a(n)=2n+1 ¦ 2n + 1
a(n)=2n+1 ¦ b(k) = 2k + 1
7 ¦ 3 + 4 = 7
7 ¦ x = 3 + 4 = 7
x = 7 ¦ x = 14/2 = 7
105 ¦ one hundred and five
2500000 ¦ 2.5 million
2.5 ¦ two and a half
2.5 ¦ two point five
2/3 ¦ two thirds
9 ¦ three squared
sqrt(5) ¦ the square root of five
"""

DIFFERENT = r"""
x<5 ¦ 5>=x
4n+2 ¦ 4n+2m
y=2x+1 ¦ y=2x+3
y=2x+1 ¦ y=3x+1
x = 1 ¦ y = 1
x ¦ sqrt(x^2)
500-x ¦ |x-500|
0 ¦ |x| - x
(-1)^n ¦ 1
(-1)^n ¦ (-1)^(n+1)
(-1)^(m+n) ¦ (-1)^m
x ¦ floor(x)
ln(x) ¦ ln(-x)
sqrt(2) ¦ 1.4142135623730951
pi ¦ 22/7
0 ¦ pi/10^60
sin(x) ¦ sin(x) + 0.000000001
1/(2x) ¦ 1/2x
2 ¦ 2 xy
2 ¦ 2x
6 ¦ ±6
7 ¦ 3 + 3 = 7
3, 7, 11 ¦ 7, 3, 11
3, 7, 11 ¦ 3, 7
{1, 2} ¦ 1
{1, 2} ¦ 1, 2, 3
(1, 2) ¦ (2, 1)
(1, 2) ¦ x = 2, y = 1
[1, 3] ¦ 1 < x < 3
x^2 = -4 ¦ x^2 = -9
x = 2i ¦ x = 3i
x^2 = 4 ¦ x = 2
x + 2 = 4 ¦ (x^2-4)/(x-2) = 4
ln(x^2) = 2 ¦ 2ln(x) = 2
sin(x) = 0 ¦ x = 0
x = 1/3 and y = 1 ¦ 3y = 3 and x = 0.3333333
xy=6 and x+y=5 ¦ x=2 and y=3
x+y=3 and x-y=-1 ¦ x+y=3 and x-y=1
1<x<2 and 1<y<2 ¦ 1<x<2 and 1<y<3
(x-10)^2+(y-10)^2<1 ¦ (x-10)^2+(y-10)^2<2
(x-10)^2+(y-10)^2=1 ¦ (x-10)^2+(y-10)^2=2
a(1)=3, a(n)=a(n-1)+2 ¦ a(n)=a(n-1)+2
a(1)=3, a(n)=a(n-1)+2 ¦ a(0)=3, a(n)=a(n-1)+2
a(1)=3, a(n)=a(n-1)+2 ¦ a(2)=5, a(n)=a(n-1)+2
a(1)=3, a(n)=a(n-1)+2 ¦ a(1)=2, a(n)=a(n-1)+3
a(n)=2n+1 ¦ a(n)=2n+3
"""


@pytest.mark.parametrize(("key", "reply"), pairs(EQUAL))
def test_equal(key, reply):
    assert check_maths(key, reply).verdict == Verdict.CORRECT


@pytest.mark.parametrize(("key", "reply"), pairs(DIFFERENT))
def test_different(key, reply):
    assert check_maths(key, reply).verdict == Verdict.INCORRECT


def test_an_unreadable_key_is_the_callers_error():
    with pytest.raises(InputError, match=r"The key “2\+” can't be read"):
        check_maths("2+", "2")
