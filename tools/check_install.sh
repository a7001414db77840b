#!/usr/bin/env bash
# Installs the wheel $1, and then this checkout's last commit by its git URL, each into a clean
# environment outside the checkout, and in each digs from the command line and from Python.
set -euo pipefail

root=$(readlink -f "$(dirname "$0")/..")
wheel=$(readlink -f "$1")
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

# A shipped scene, with a shipped soil that is not its own.
read -r -d '' dig <<'PYTHON' || true
import importlib.metadata, json, pathlib, sys
import berm

package = pathlib.Path(berm.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert berm.__version__ == importlib.metadata.version("berm")
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
assert berm.scenes()["dig-random"].is_relative_to(package)

summary = json.loads(pathlib.Path("dug/summary.json").read_text())
sim = berm.Simulation("excavate", overrides={"terrain.soil": "gravel-1"})
sim.step(summary["steps"])
payload = sim.payload[0, sim.bodies.index("bucket")]
assert payload > 100, payload
assert sim.state_hash() == int(summary["state_hash"], 16), "the program dug otherwise"
print(f"berm {berm.__version__} on {sim.backend}: the bucket holds {payload:.0f} kg")
PYTHON

# Installs the requirement $2 into the new environment $1.
check() (
  echo "check-install: installing $2" >&2
  mkdir "$scratch/$1"
  cd "$scratch/$1"
  python3 -m venv venv
  venv/bin/pip install --quiet --disable-pip-version-check --no-cache-dir "$2"
  venv/bin/berm info | grep --fixed-strings "$PWD/venv" >/dev/null
  venv/bin/berm run excavate --set terrain.soil=gravel-1 --out dug
  venv/bin/python -c "$dig"
  if grep --recursive --files-with-matches --fixed-strings -e "$root/" -e /pip-req-build- \
    venv/lib/python*/site-packages/berm; then
    echo "check-install: these files hold a path of the build" >&2
    exit 1
  fi
)

check wheel "$wheel"
check git "git+file://$root"
echo "check-install: both passed" >&2
