"""The package around the simulation: its version, scenes, extras, types and the command `berm`."""

import ast
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import berm
from berm import _core

SOURCE = Path(__file__).parents[2]
# Python refuses to import a module whose entry here is None.
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["gymnasium", "h5py", "ray", "viser"]))
"""


def test_the_package_and_the_program_have_cmakes_version(run_berm):
    version = re.search(r"project\(berm VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]
    assert berm.__version__ == version
    assert run_berm("--version").stdout == f"berm {version}\n"


def test_scenes_are_listed_without_machines_and_soils():
    scenes = berm.scenes()
    assert scenes["excavate"].read_text() == (SOURCE / "scenes/excavate.toml").read_text()
    assert not [name for name in scenes if name.startswith(("machines", "soils"))]
    assert all(_core.find_scene(name) == file for name, file in scenes.items())


def test_a_file_wins_over_a_shipped_scene_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("excavate").mkdir()
    assert "bucket" in berm.Simulation("excavate").bodies
    assert "bucket" in berm.Simulation("excavate.toml").bodies
    Path("excavate.toml").write_text(
        berm.scenes()["excavate"].read_text().replace("bucket", "pail")
    )
    assert "pail" in berm.Simulation("excavate.toml").bodies


@pytest.mark.parametrize("name", ["excavat", "scenes/excavate.toml"])
def test_a_near_miss_suggests_the_scene(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(berm.InputError, match='Did you mean "excavate"'):
        berm.Simulation(name)


def test_a_moved_program_finds_the_scenes_beside_it(tmp_path):
    (tmp_path / "bin").mkdir()
    program = shutil.copy(berm._program.path(), tmp_path / "bin")
    shutil.copytree(SOURCE / "scenes", tmp_path / "scenes")
    listing = subprocess.check_output([program, "info"], text=True)
    assert str(tmp_path.resolve() / "scenes/excavate.toml") in listing


def test_the_command_and_python_dig_alike(run_berm, tmp_path):
    overrides = ["terrain.soil=gravel-1", "simulation.duration=2.0", "output.report=false"]
    result = run_berm("run", "excavate", "--threads=1", *(f"--set={item}" for item in overrides))
    assert result.returncode == 0, result.stderr
    summary = json.loads((tmp_path / "out/excavate/summary.json").read_text())
    sim = berm.Simulation("excavate", threads=1, overrides=overrides)
    sim.step(120)
    assert sim.particle_count[0] > 0
    assert sim.state_hash() == int(summary["state_hash"], 16)


def test_the_command_keeps_the_programs_exit_status(run_berm):
    result = run_berm("check", "missing.toml")
    assert result.returncode == 2
    assert result.stderr.startswith("berm: missing.toml")


@pytest.mark.parametrize("command", berm._program.PYTHON_COMMANDS)
def test_the_bare_program_lists_pythons_commands_and_says_where_they_are(command):
    program = berm._program.path()
    assert f"\n  {command} " in subprocess.check_output([program, "--help"], text=True)
    result = subprocess.run([program, command, "--help"], capture_output=True, text=True)
    assert result.returncode == 2
    assert "comes with the Python package" in result.stderr


def test_the_package_needs_only_numpy_and_names_the_extra_for_more(run_python):
    script = "from berm import *; print(Simulation('heap').worlds); from berm import Dataset"
    result = run_python("-c", WITHOUT_EXTRAS + script)
    assert result.stdout == "1\n"
    assert "[data]" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [("view heap", "viewer"), ("cluster heap --episodes 1 --out data", "ray")],
)
def test_a_command_names_its_missing_extra(run_python, arguments, extra):
    script = "from berm._program import main; sys.exit(main())"
    result = run_python("-c", WITHOUT_EXTRAS + script, *arguments.split())
    assert result.returncode == 2
    assert f"[{extra}]" in result.stderr
    assert "Traceback" not in result.stderr


def declared(body):
    names = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return names | {node.target.id for node in body if isinstance(node, ast.AnnAssign)}


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_stub_declares_what_the_compiled_module_has():
    stub = ast.parse((Path(berm.__file__).parent / "_core.pyi").read_text()).body
    real = [node for node in stub if not getattr(node, "decorator_list", None)]
    assert public(declared(real)) == public(dir(_core))
    for node in real:
        if isinstance(node, ast.ClassDef):
            assert public(declared(node.body)) == public(vars(getattr(_core, node.name)))
