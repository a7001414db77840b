"""Carries a scene and the files that it names to a node that lacks them."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

# The files that can name others.
NAMING_SUFFIXES = (".toml", ".urdf", ".gltf", ".vrt")
# Text in either kind of quotes, or between tags.
NAMES = re.compile(r"""(?=["'>]([^"'<>\n]{1,1000})["'<])""")

SceneFiles = dict[str, bytes]


def places_of(name: str, folder: Path) -> Iterator[Path]:
    """Where a name might lead. A URDF's package may be any folder above the file."""
    scheme, _, rest = name.rpartition("://")
    yield folder / rest
    if scheme in ("package", "model"):
        for above in (folder, *folder.parents):
            yield above / rest
            yield above / rest.partition("/")[2]


def files_named(names: Iterable[str], folder: Path) -> Iterator[Path]:
    for name in names:
        for place in places_of(name, folder):
            # Unlike Path's, this is false for a name that is too long.
            if not place.suffix or not os.path.isfile(place):  # noqa: PTH113
                continue
            file = Path(os.path.normpath(place))
            yield file
            if file.suffix.lower() not in NAMING_SUFFIXES:
                # A raster's projection and a mesh's buffers lie beside it.
                yield from file.parent.glob(glob.escape(file.stem) + ".*")


def gather(scene: Path, settings: list[str]) -> SceneFiles:
    """By absolute path. If this misses one, the node refuses the scene as another dataset's."""
    values = [setting.partition("=")[2].strip() for setting in settings]
    waiting = [scene, *files_named(values + NAMES.findall("\n".join(values)), scene.parent)]
    files: SceneFiles = {}
    while waiting:
        file = waiting.pop()
        if str(file) in files or not file.is_file() or not os.access(file, os.R_OK):
            continue
        files[str(file)] = file.read_bytes()
        if file == scene or file.suffix.lower() in NAMING_SUFFIXES:
            text = os.fsdecode(files[str(file)])
            waiting.extend(files_named(NAMES.findall(text), file.parent))
    return files


def are_in_place(files: SceneFiles) -> bool:
    try:
        return all(Path(path).read_bytes() == content for path, content in files.items())
    except OSError:
        return False


def unpack(files: SceneFiles, root: Path) -> None:
    for path, content in files.items():
        copy = below(root, Path(path))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)


def below(root: Path, path: Path) -> Path:
    """Where `unpack` puts a file. Relative paths between the copies still hold."""
    return root / os.path.normpath(path).lstrip("/")
