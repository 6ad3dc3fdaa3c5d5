"""Families of random inputs, each aimed at one way to get exact arithmetic wrong."""

import math
import struct
from fractions import Fraction

from exact import FIELDS, LARGEST, decide, meaning, nearest


def typed_decimal(random):
    return round(random.uniform(0, 10 ** random.randint(0, 4)), random.randint(0, 4))


def per_period(random):
    return random.randint(0, 2000) / random.choice([1, 3, 7, 60, 60, 3600, 86400])


def seventeen_digits(random):
    return random.random() * 10.0 ** random.randint(-6, 9)


def from_bits(bits):
    return struct.unpack("<d", struct.pack("<Q", bits))[0]


def raw_bits(random):
    return from_bits(random.randrange(0x7FF << 52))


def subnormal(random):
    return from_bits(random.getrandbits(random.randint(1, 54)))


def huge(random):
    power = random.choice([2.0**53, 2.0**63, 2.0**64, 2.0**127, 1e15, 1e22, 1e23, 1e308, LARGEST])
    return nudged(random, power * random.choice([1, 1, random.random()]))


def near_fraction(random):
    """A fraction or a double beside it, often on the edge of being too long to count as one."""
    product = random.choice([10**4, 10**9, 10**12, 10**12, 2 * 10**12])
    numerator = int(product ** random.random())
    return nudged(random, numerator / max(1, product // numerator + random.randint(-1, 1)))


def binary_fraction(random):
    """Short in binary and long in decimal, where printers disagree on the last digit."""
    return math.ldexp(random.getrandbits(random.randint(1, 53)), random.randint(-60, 20))


def nudged(random, number):
    for _ in range(random.choice([0, 0, 1, 1, 2])):
        number = math.nextafter(number, random.choice([0, LARGEST]))
    return number


NUMBERS = [
    typed_decimal,
    per_period,
    seventeen_digits,
    raw_bits,
    subnormal,
    huge,
    near_fraction,
    binary_fraction,
]


def five(random, kinds):
    inputs = {field: random.choice(kinds)(random) for field in FIELDS}
    # Otherwise most buckets would be full, and the cap would hide the arithmetic.
    if random.random() < 0.7:
        inputs["capacity"] = max(*inputs.values(), min(LARGEST, 4 * earned(inputs)))
    return inputs


def earned(inputs):
    return nearest(Fraction(inputs["elapsed"]) * Fraction(inputs["refill_rate"]))


def near_tie(random):
    """The cost is the balance, or a double beside it."""
    inputs = five(random, random.sample(NUMBERS, 2))
    balance = meaning(inputs["tokens"]) + meaning(inputs["elapsed"]) * meaning(
        inputs["refill_rate"]
    )
    return {**inputs, "request_count": nudged(random, nearest(balance))}


def retry(random):
    """A client comes back after the wait that it was told, or a double beside it."""
    inputs = {**five(random, random.sample(NUMBERS, 2)), "elapsed": 0.0}
    first = decide(inputs)
    wait = nudged(random, first["wait_seconds"])
    return {**inputs, "tokens": first["tokens_remaining"], "elapsed": wait}


def draw(family, random):
    """One input of the named family. A few are invalid, with a capacity or a cost of 0."""
    whole_inputs = {"near_tie": near_tie, "retry": retry, "mixed": lambda _: five(random, NUMBERS)}
    if family in whole_inputs:
        return whole_inputs[family](random)
    return five(random, [{kind.__name__: kind for kind in NUMBERS}[family]])
