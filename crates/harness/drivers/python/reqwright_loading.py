"""Imports the user's file as their own project would."""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import inspect
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


class NoSuchClassError(Exception):
    def __init__(self, known: list[str]) -> None:
        super().__init__()
        self.known = known


def find_maker(module: ModuleType, name: str) -> Any:
    """The class, or the fixture function, that makes the system."""
    found: object = module
    for part in name.split("."):
        owner, found = found, getattr(found, part, None)
        if not is_maker(found):
            raise NoSuchClassError([n for n, v in vars(owner).items() if is_maker(v)])
    return found


def is_maker(value: object) -> bool:
    return isinstance(value, type) or inspect.isfunction(value) or inspect.ismethod(value)


def own_modules(module: ModuleType, project: Path) -> list[ModuleType]:
    """The target's module, and the others that it has loaded from its project."""
    top = sys.modules.get(module.__name__.partition(".")[0], module)
    folders = [project.resolve(), Path(top.__file__ or module.__file__ or "").resolve().parent]
    own = tuple(f"{folder}/" for folder in folders)
    foreign = (f"{Path(__file__).parent}/", f"{Path(inspect.__file__).parent}/")

    def is_own(file: str) -> bool:
        return file.startswith(own) and not file.startswith(foreign) and "-packages/" not in file

    others = [
        m for m in list(sys.modules.values()) if isinstance(m, ModuleType) and m is not module
    ]
    return [module, *(m for m in others if is_own(str(vars(m).get("__file__"))))]


def find_class(name: str, modules: list[ModuleType]) -> object:
    """Looks up a name from reqwright.toml, such as `OSError` or `serial.SerialException`."""
    path, _, last = name.rpartition(".")
    if not path:
        return next((vars(m)[name] for m in [*modules, builtins] if name in vars(m)), None)
    try:
        return getattr(find_class(path, modules) or importlib.import_module(path), last, None)
    except (ImportError, TypeError, ValueError):
        return None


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
