"""validate.py SCHEMA[#DEFINITION] FILE...: prints each document, or JSON line, that is invalid."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

schema_file, _, definition = sys.argv[1].partition("#")
schema = json.loads(Path(schema_file).read_bytes())
Draft202012Validator.check_schema(schema)
if definition:
    schema = {"$defs": schema["$defs"], "$ref": f"#/$defs/{definition}"}
validator = Draft202012Validator(schema)

valid = invalid = 0
for path in map(Path, sys.argv[2:]):
    text = path.read_bytes()
    for number, document in enumerate(text.splitlines() if path.suffix == ".jsonl" else [text], 1):
        error = next(validator.iter_errors(json.loads(document)), None)
        if error is None:
            valid += 1
        else:
            invalid += 1
            print(f"{path}:{number}: {error.json_path}: {error.message[:200]}")
print(f"{valid} valid, {invalid} invalid")
sys.exit(1 if invalid or not valid else 0)
