"""The bundle's script says "passed" only of what ran and succeeded. Its programs are mocks here."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools/bundle/check.sh"
HEALTHY = {
    "nvidia-smi": "echo 'Mock GPU, 1.0'",
    "compute-sanitizer": "true",
    "berm": "true",
    "runtime_tests": "echo '[       OK ]'",
}


def run_check(programs):
    """Returns the exit status, and the verdict on each part."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bin").mkdir()
        for program, body in (HEALTHY | programs).items():
            (folder / "bin" / program).write_text(f"#!/bin/sh\n{body}\n")
            (folder / "bin" / program).chmod(0o755)
        settings = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "OUT": f"{folder}/out"}
        script = shutil.copy(SCRIPT, folder)
        result = subprocess.run([script], env=settings, capture_output=True, check=False)
        lines = (folder / "out/summary.txt").read_text().splitlines()
    return result.returncode, {line.split()[0]: line.split()[1] for line in lines[1:]}


class BundleCheck(unittest.TestCase):
    def test_all_parts_pass_when_all_programs_succeed(self):
        status, verdicts = run_check({})
        self.assertEqual((status, list(verdicts.values())), (0, ["passed"] * 9))

    def test_without_a_gpu_all_is_skipped(self):
        status, verdicts = run_check({"nvidia-smi": "echo 'No devices were found'; exit 6"})
        self.assertEqual((status, set(verdicts.values())), (77, {"skipped"}))

    def test_skipped_gpu_tests_are_not_a_pass(self):
        status, verdicts = run_check({"runtime_tests": "echo '[  SKIPPED ]'"})
        self.assertEqual((status, verdicts["runtime"]), (1, "FAILED"))

    def test_one_failure_does_not_stop_the_rest(self):
        status, verdicts = run_check({"berm": '[ "$1" != validate ]'})
        self.assertEqual((status, verdicts["parity"], verdicts["bench"]), (1, "FAILED", "passed"))
