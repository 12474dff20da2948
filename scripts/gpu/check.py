"""Check nikola on this machine's first NVIDIA GPU. README.md says what each part needs."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from cuda_driver import DriverError, Gpu
from steps import Step, execute, list_tests, run_tests

HERE = Path(__file__).resolve().parent
SHARES = {"suite": 3, "sanitizer": 1.5, "benchmark": 5.5}
"""The parts, with their shares of the time. What one leaves goes to those after it."""
SAMPLE = "cuda_workloads"
"""The test program that runs each of the benchmark's workloads at a small size."""
SANITIZERS = ("memcheck", "racecheck", "synccheck")
SHARED = ("math", "suite", "programs", "random")
"""The programs that also test other targets."""
MOST_RETRIES = 16


def select(programs: Path, patterns: str | None) -> dict[Path, list[str]]:
    """List each program's tests for a real GPU, or those whose names have one of `patterns`."""
    chosen = {}
    for name in (SAMPLE, "cuda", *SHARED):
        if name in SHARED:
            tests = list_tests(programs / name, "--ignored", "cuda")
        else:
            tests = list_tests(programs / name, "--skip", "emulated::")
        if not tests:
            sys.exit(f"the test program `{name}` has no tests for a GPU")
        words = (patterns or "").split(",")
        if tests := [test for test in tests if any(word in f"{name}::{test}" for word in words)]:
            chosen[programs / name] = tests
    return chosen


def suite(args: argparse.Namespace, programs: Path, deadline: float) -> Iterator[Step]:
    """Run the tests, one program at a time, since a test may take all of the device's memory."""
    for program, tests in select(programs, args.tests).items():
        step = run_tests(f"suite {program.name}", [program], tests, deadline)
        # A fault in a kernel fails every later test in its process, so this finds the cause.
        for test in step.failed[:MOST_RETRIES]:
            again = run_tests(test, [program], [test], deadline)
            step.fail_alone += again.failed
            step.output += f"\n-- {test}, alone\n{again.output}"
        yield step


def sanitizer(args: argparse.Namespace, programs: Path, deadline: float) -> Iterator[Step]:
    """Run a sample of the tests under each of compute-sanitizer's tools."""
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin"
    found = shutil.which("compute-sanitizer") or shutil.which("compute-sanitizer", path=toolkit)
    if found is None:
        yield Step("sanitizer", problem=f"compute-sanitizer is not on the PATH, or in {toolkit}")
        return
    for program, tests in select(programs, args.tests or f"{SAMPLE}::").items():
        with ThreadPoolExecutor(len(SANITIZERS)) as pool:
            jobs = [pool.submit(sanitize, found, t, program, tests, deadline) for t in SANITIZERS]
            yield from (job.result() for job in jobs)


def sanitize(executable: str, tool: str, program: Path, tests: list[str], deadline: float) -> Step:
    """Run `tests` under one tool, which must say that it found nothing."""
    log = program.with_suffix(f".{tool}")
    # Some tests mean to have a call refused, so the driver's errors are left to them.
    options = ["--tool", tool, "--error-exitcode", "9", "--report-api-errors", "no"]
    command = [executable, *options, "--log-file", str(log), str(program)]
    step = run_tests(f"{tool} {program.name}", command, tests, deadline)
    report = log.read_text(errors="replace") if log.exists() else ""
    step.output += report
    if step.problem is None and "SUMMARY: 0 " not in report:
        step.problem = "its report is not clean"
    return step


def benchmark(args: argparse.Namespace, programs: Path, deadline: float) -> Iterator[Step]:
    """Run the workloads beside the peers."""
    command = [sys.executable, f"{HERE}/benches/compare_gpu.py", f"{programs}/libnikola_bench.so"]
    command += [f"--json={args.out}/benchmark.json", *(["--small"] if args.small else [])]
    command += [f"--only={args.workloads}"] if args.workloads else []
    command += [f"--peers={args.peers}"] if args.peers else []
    step = execute("benchmark", command, deadline)
    print(step.output, end="")
    yield step


def parse_arguments() -> argparse.Namespace:
    """Read the command line, and turn --parts into a checked list."""
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    add = parser.add_argument
    add("out", type=Path, help="the folder for results.json, benchmark.json and log.txt")
    add("--parts", metavar="A,B", default=",".join(SHARES), help="(default: %(default)s)")
    add("--tests", metavar="A,B", help="only the tests with one of these in their PROGRAM::NAME")
    add("--workloads", metavar="A,B", help="only these workloads of the benchmark")
    add("--peers", metavar="A,B", help="any of torch-gpu, cupy-gpu and jax-gpu, or `none`")
    add("--small", action="store_true", help="run the benchmark at tiny sizes")
    add("--seconds", metavar="N", type=int, default=570, help="the time limit (default: 570)")
    args = parser.parse_args()
    parts = args.parts.split(",")
    if unknown := [part for part in parts if part not in SHARES]:
        parser.error(f"unknown part {unknown[0]!r}; choose from {', '.join(SHARES)}")
    args.parts = [part for part in SHARES if part in parts]
    if args.seconds < 1:
        parser.error("--seconds must be at least 1")
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        (args.out / "benchmark.json").unlink(missing_ok=True)
        (args.out / "log.txt").write_text("")
    except OSError as error:
        parser.error(f"cannot write in {args.out}: {error.strerror}")
    return args


def run_parts(args: argparse.Namespace, programs: Path, end: float) -> Iterator[Step]:
    """Run each part in its share of the time that is left."""
    actions = {"suite": suite, "sanitizer": sanitizer, "benchmark": benchmark}
    for number, part in enumerate(args.parts):
        now, share = time.monotonic(), SHARES[part] / sum(SHARES[p] for p in args.parts[number:])
        step = None
        for step in actions[part](args, programs, now + share * (end - now)):
            yield step
        if step is None:
            yield Step(part, problem=f"no test matches {args.tests!r}")


class Record:
    """The results so far. They are written at each step, in case the run is cut short."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.steps: list[Step] = []
        self.gpu: Gpu | None = None
        self.write(passed=False)

    def add(self, step: Step) -> None:
        """Log and print one step."""
        with (self.out / "log.txt").open("a") as log:
            log.write(f"== {step.name}\n{step.output}\n")
        total = len(step.passed) + len(step.failed) + len(step.unfinished)
        verdict = "ok" if step.problem is None else f"FAILED: {step.problem}"
        verdict += f"; {len(step.passed)} of {total} tests passed" if total else ""
        print(f"{step.name:<26}{step.seconds:6.1f} s  {verdict}")
        for test in step.fail_alone or step.failed[:MOST_RETRIES]:
            print(f"    {test}")
        self.steps.append(step)
        self.write(passed=False)

    def write(self, *, passed: bool) -> None:
        """Write results.json."""
        document = {
            "passed": passed,
            "commit": (HERE / "commit").read_text().strip(),
            "arguments": sys.argv[1:],
            "gpu": self.gpu and self.gpu.name,
            "emulated": self.gpu and self.gpu.is_emulated,
            "steps": [{k: v for k, v in asdict(s).items() if k != "output"} for s in self.steps],
        }
        (self.out / "results.json").write_text(json.dumps(document, indent=2) + "\n")


def main() -> int:
    """Run the command; the exit status is 1 unless every step ran and passed."""
    args = parse_arguments()
    end, record = time.monotonic() + args.seconds, Record(args.out)
    with tempfile.TemporaryDirectory(prefix="nikola-gpu-check-") as scratch:
        os.environ["NIKOLA_CACHE_DIR"] = f"{scratch}/cache"
        try:
            record.gpu = Gpu()
            print(f"On {record.gpu.name}")
            subprocess.run(["tar", "-xzf", HERE / "programs.tar.gz", "-C", scratch], check=True)
            for step in run_parts(args, Path(scratch), end):
                record.add(step)
        except (DriverError, OSError, subprocess.CalledProcessError) as error:
            record.add(Step("starting", problem=str(error)))
    passed = all(step.problem is None for step in record.steps)
    record.write(passed=passed)
    print(f"{'Passed' if passed else 'FAILED'}. The results are in {args.out}.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
