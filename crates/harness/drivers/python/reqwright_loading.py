"""Imports the user's file as their own project would."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType


class NoSuchClassError(Exception):
    def __init__(self, known: list[str]) -> None:
        super().__init__()
        self.known = known


def load_class(file: Path, name: str, project: Path) -> type:
    found: object = load_module(file.parent.resolve() / file.name, project)
    for part in name.split("."):
        owner, found = found, getattr(found, part, None)
        if not isinstance(found, type):
            raise NoSuchClassError([n for n, v in vars(owner).items() if isinstance(v, type)])
    assert isinstance(found, type)
    return found


def load_module(file: Path, project: Path) -> ModuleType:
    root = file.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    sys.path.insert(0, str(root))
    sys.path.extend([str(file.parent), str(project)])
    if root != file.parent:
        return import_within(root, file)
    try:
        return import_alone(file)
    except ImportError as error:
        if "no known parent package" not in str(error):
            raise
    # Its folder is a package with no `__init__.py`.
    root = project.resolve() if project.resolve() in file.parent.parents else file.parent.parent
    sys.path.insert(0, str(root))
    return import_within(root, file)


def import_within(root: Path, file: Path) -> ModuleType:
    parts = file.relative_to(root).with_suffix("").parts
    name = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    module = importlib.import_module(name)
    if not module.__file__ or not file.samefile(module.__file__):
        raise ImportError(f"the name {name} already belongs to {module}")
    return module


def import_alone(file: Path) -> ModuleType:
    # A file such as `collections.py` must neither give way to that module nor replace it.
    name = f"{file.stem}_under_test" if file.stem in sys.modules else file.stem
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
