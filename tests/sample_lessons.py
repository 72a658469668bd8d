"""Lessons that several test files play."""

SUM = """
    ## Explain

    Adding puts amounts together.

    ## Check: sum

    let: a = 2..9, b = 10..19
    first: a = 3, b = 14

    What is @{a} + @{b}?

    - right `a + b`: Yes.
    - wrong `b - a` (subtracts): You subtracted.
      - again: Still subtracting.
    - almost `a`: That's one of them.
    - hint: Start at @{b}.
    - hint: Count on @{a}.
    - tell: It is @{a + b}.
"""
ROCK = """
    ## Problem: rock

    let: mass = 0.5..3 by 0.5, height = 2..9, energy = mass * 9.8 * height
    first: mass = 2, height = 5

    A @{mass} kg rock falls @{height} m.

    ### Step: start

    skills: potential-energy

    What is its energy?

    - right `energy` in J, within 2%
    - tell: It has @{energy, 3 figures} J.

    ### Step: speed

    How fast does it land?

    - right `sqrt(2energy / mass)` in m/s, within 2%
    - tell: At @{sqrt(2energy / mass), 2 places} m/s.
"""
PROBLEM = """
    ## Problem: pens

    guided: yes
    let: boxes = 3..9, size = 11..19, lost = 21..29
    first: boxes = 4, size = 12, lost = 22

    There are @{boxes} boxes of @{size} pens, and @{lost} pens get lost. Half of the rest are blue.

    ### Step: all

    How many pens were there?

    - right `boxes * size`
    - wrong `boxes + size` (adds): That adds boxes to pens.
    - hint: Each box has the same number.
    - tell: @{boxes} × @{size} = @{boxes * size}.

    ### Step: left

    How many are left?

    - right `boxes * size - lost`
    - tell: @{boxes * size} − @{lost} = @{boxes * size - lost}.

    ### Step: blue

    How many are blue?

    - right `(boxes * size - lost) / 2`
    - tell: @{boxes * size - lost} ÷ 2 = @{(boxes * size - lost) / 2}.
"""
OPEN = """
    ## Explain

    **Density** (rho) is how much mass a thing has for its size.

    **Buoyancy** is why ice, being less dense than water, stays up.

    Salt water freezes at a colder temperature, since the salt gets in the way.

    ## Question: floats

    Why does ice float on water?

    - right "ice is less dense than water" or "it has a lower density than water": Yes.
    - almost "because of its density" (incomplete): What about its density?
    - wrong "there is air trapped inside it" or "it is full of air bubbles" (air): Even clear ice.
    - wrong "it is magnetic", if it says "magnet*" or "compass" (magnets): No magnets here.
    - tell: Water expands as it freezes.

    ## Question: sum

    What is 2 + 2?

    - right `4`
"""
PACED = """
    ## Explain

    Adding puts amounts together.

    ## Check: sum

    let: a = 100..900

    What is @{a} + 1?

    - right `a + 1`
"""
STEPS = "---\nskills: adding\n---\n## Problem: p\nSums.\n" + "".join(
    f"### Step: s{n}\n{n} + 10?\n- right `{n + 10}`\n- tell: {n + 10}.\n" for n in range(8)
)
CLEAN = """\
---
title: Halves: a start
skills: [halving, sharing]
---

## Question: halve

let: a = 2..9

Halve @{2a}.

- right `a`: Yes.
- wrong `4a` (doubles): You doubled.
  - again: Smaller.

## Question: word

What is it called?

- right "half" or "one half"
"""
