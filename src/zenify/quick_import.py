"""How a hook loads zenify's own modules, at half of what Python's search costs.

Python lists each folder, tries every suffix, and reads through a buffer. This goes straight to the file that Python
compiled, and takes it by Python's own rule: it must record the source's time and size. All else is left to Python.
"""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib` has these three names too, but is slow to import
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType

READ_BYTES = 65_536  # three times the largest compiled file; a longer read would have its memory mapped

_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_CACHE_FOLDER, _CACHE_SUFFIX = f"{os.sep}__pycache__{os.sep}", f".{sys.implementation.cache_tag}.pyc"
_CHECKED_BY_TIME = MAGIC_NUMBER + bytes(4)  # how a compiled file starts, as PEP 552 has it


class Importer(SourceFileLoader):
    """The class goes first in `sys.meta_path`, and each instance loads one module."""

    compiled_path: str
    source: os.stat_result

    @classmethod
    def find_spec(cls, name: str, folders: "Sequence[str] | None", _target: object = None) -> ModuleSpec | None:
        if not (folders and name.startswith("zenify.")):
            return None
        stem = name.rpartition(".")[2]
        for folder in folders:
            package = f"{folder}{os.sep}{stem}"
            if os.access(package, os.F_OK) and (spec := cls._spec(name, package, "__init__")):
                spec.submodule_search_locations = [package]
                return spec
            if spec := cls._spec(name, folder, stem):
                return spec
        return None

    @classmethod
    def _spec(cls, name: str, folder: str, stem: str) -> ModuleSpec | None:
        loader = cls(name, f"{folder}{os.sep}{stem}.py")
        try:
            loader.source = os.stat(loader.path)
        except OSError:
            return None
        loader.compiled_path = f"{folder}{_CACHE_FOLDER}{stem}{_CACHE_SUFFIX}"
        return ModuleSpec(name, loader, origin=loader.path)

    def create_module(self, spec: ModuleSpec) -> "ModuleType":
        """Create the module with `__file__` already set.

        Otherwise Python would first look that attribute up, and spend time building the AttributeError.
        """
        module = type(sys)(spec.name)
        module.__file__ = self.path
        return module

    def get_code(self, fullname: str) -> "CodeType | None":
        seconds, size = int(self.source.st_mtime) % 2**32, self.source.st_size
        header = _CHECKED_BY_TIME + seconds.to_bytes(4, "little") + size.to_bytes(4, "little")
        data = _read(self.compiled_path)
        if not data.startswith(header) or len(data) == READ_BYTES:
            return super().get_code(fullname)
        code: CodeType = marshal.loads(data[len(header) :])
        return code


def _read(path: str) -> bytes:
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
        try:
            return os.read(descriptor, READ_BYTES)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
