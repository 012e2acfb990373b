"""Context budgeting for Claude Code."""

import sys

__version__ = "0.3.0"


class _MovedModules:
    """Finds a module at its old path. Python asks this finder last, so `zenify.moved` loads only when needed."""

    @staticmethod
    def find_spec(name: str, _path: object = None, _target: object = None) -> object:
        if not name.startswith("zenify.") or name == "zenify.moved":
            return None
        from zenify import moved

        return moved.find_spec(name)


sys.meta_path.append(_MovedModules)  # type: ignore[arg-type]
