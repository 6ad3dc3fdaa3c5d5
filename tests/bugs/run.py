"""Builds each buggy limiter of a list, checks it, and puts the diagnosis beside its label.

The labels are model-labelled, and were written apart from the diagnosis. bases.json says how each
correct limiter is put together; an ID that names a base checks it with no bug in it.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
BASES = json.loads((HERE / "bases.json").read_text())


def edit(folder, edits):
    for change in edits:
        path = folder / change["file"]
        text = path.read_text()
        if text.count(change["find"]) != 1:
            raise SystemExit(f"{change['file']} must hold {change['find']!r} exactly once")
        path.write_text(text.replace(change["find"], change["replace"]))


def build(name, folder, repo):
    """Puts a base limiter in `folder`, and returns the arguments that check it."""
    base = BASES[name]
    inherited = build(base["extends"], folder, repo) if "extends" in base else None
    if (HERE / "bases" / name).is_dir():
        shutil.copytree(HERE / "bases" / name, folder, dirs_exist_ok=True)
    for target, pattern in base.get("copy", {}).items():
        source = next((HERE if pattern.startswith("bases/") else repo).glob(pattern), None)
        if source is None:
            raise SystemExit(f"{name} needs {pattern} in {repo}")
        if source.is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(source, folder / target, ignore=ignore, dirs_exist_ok=True)
        else:
            shutil.copy(source, folder / target)
    for target, (start, end) in base.get("between", {}).items():
        path = folder / target
        path.write_text(path.read_text().split(start, 1)[1].split(end, 1)[0])
    edit(folder, base.get("edits", []))
    return inherited or [word.format(repo=repo) for word in base["check"]]


def check(entry, binary, repo):
    """Returns the JSON report on one entry, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as temp:
        arguments = build(entry["base"], Path(temp), repo)
        edit(Path(temp), entry.get("edits", []))
        command = [binary, "check", "--format", "json", *arguments]
        start = time.monotonic()
        done = subprocess.run(command, cwd=temp, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - start
    return done.stdout or json.dumps({"exit_status": done.returncode, "err": done.stderr}), seconds


def row(entry, report, seconds):
    checked = report.get("implementations", [])
    causes = [finding["cause"] for one in checked for finding in one.get("findings", [])]
    symptoms = [json.dumps(one["symptoms"]) for one in [report, *checked] if "symptoms" in one]
    cells = [entry["id"], entry.get("harm", ""), entry.get("label", "no bug")]
    cells += [str(report["exit_status"]), " // ".join(causes), " ".join(symptoms), f"{seconds:.2f}"]
    return "\t".join(" ".join(cell.split()) for cell in cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("list", type=Path)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--repo", type=Path, help="default: the nearest folder above with .tools")
    args = parser.parse_intermixed_args()
    repo = args.repo or next((up for up in HERE.parents if (up / ".tools").is_dir()), None)
    if repo is None:
        parser.error("no .tools above this file: give --repo")
    binary = Path(shutil.which(args.binary) or args.binary).resolve()
    entries = {entry["id"]: entry for entry in json.loads(args.list.read_text())}
    known = {name: {"id": name, "base": name} for name in BASES} | entries
    if unknown := set(args.ids) - set(known):
        parser.error(f"no such id: {', '.join(sorted(unknown))}")
    args.out_dir.mkdir(parents=True, exist_ok=True)
    with (args.out_dir / "summary.tsv").open("w") as summary:
        print("id\tharm\tlabel\texit\tcauses\tsymptoms\tseconds", file=summary)
        for name in args.ids or entries:
            text, seconds = check(known[name], binary, repo.resolve())
            (args.out_dir / f"{name}.json").write_text(text)
            report = json.loads(text)
            print(row(known[name], report, seconds), file=summary, flush=True)
            print(f"{name}: exit {report['exit_status']}, {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
