"""Compares the oracle with the goldens or with the core, bit for bit.

compare.py goldens FOLDER
compare.py eval BINARY FAMILY COUNT [SEED]
"""

import json
import subprocess
import sys
from pathlib import Path
from random import Random

from exact import answer, run_trace, run_waiters
from inputs import draw


def bits(value):
    """A value in a form where 0 is not -0, and true is not 1."""
    if isinstance(value, dict):
        return {key: bits(each) for key, each in value.items()}
    return float(value).hex() if type(value) in (int, float) else repr(value)


def goldens(folder):
    for path in sorted(Path(folder).glob("*.json")):
        file = json.loads(path.read_text(encoding="utf-8"))
        run = run_waiters if file["suite"] in ("acquire", "queue") else run_trace
        for case in file["cases"]:
            if "steps" in case:
                for number, (step, expected) in enumerate(zip(case["steps"], run(case)), 1):
                    yield f"{case['id']} step {number}", expected, step.get("expect")
            else:
                body = case["body"] if "body" in case else json.dumps(case["input"])
                yield case["id"], answer(body), case.get("expect")


def evaluated(binary, family, count, seed="1"):
    random = Random(f"{family} {seed}")
    inputs = [draw(family, random) for _ in range(int(count))]
    lines = [json.dumps(each) for each in inputs]
    ran = subprocess.run([binary, "eval"], input="\n".join(lines), capture_output=True, text=True)
    replies = ran.stdout.splitlines()
    if len(replies) != len(lines):
        sys.exit(f"{len(replies)} answers to {len(lines)} inputs: {ran.stderr}")
    for given, line, reply in zip(inputs, lines, replies):
        expected = answer(line)
        if "field" not in expected:
            expected.update(given)
        got = json.loads(reply, parse_int=float)
        yield line, expected, {key: got.get(key) for key in expected}


def main(mode, *arguments):
    compared = list({"goldens": goldens, "eval": evaluated}[mode](*arguments))
    wrong = [(what, oracle, core) for what, oracle, core in compared if bits(oracle) != bits(core)]
    for what, oracle, core in wrong[:10]:
        print(f"{what}\n  oracle: {oracle}\n  core:   {core}")
    print(f"{len(wrong)} of {len(compared)} answers differ")
    return 1 if wrong or not compared else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
