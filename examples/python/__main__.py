"""Starts adapter.py so that nothing in this folder hides a module of yours."""

import re
import runpy
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

adapter = Path(__file__).with_name("adapter.py")
protocol = import_module("protocol")  # First, so that your modules load on the fake clock.
sys.path.append(sys.path.pop(0))

# An adapter from an older starter imports this folder's files by shorter names.
if not find_spec("protocol") and re.search(rb"(from|import) protocol\b", adapter.read_bytes()):
    sys.modules["protocol"] = protocol
    if not find_spec("bucket") and adapter.with_name("bucket.py").exists():
        sys.modules["bucket"] = import_module("bucket")

runpy.run_path(str(adapter), run_name="__main__")
