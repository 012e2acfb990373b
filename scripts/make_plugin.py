"""Write the plugin's manifests, hooks and skills again, after a change to the hook table, a skill or the version."""

import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    runpy.run_path(str(ROOT / "plugin/start.py"))  # puts this checkout on the path
    from zenify.install import plugin_files

    for name, text in plugin_files.contents().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_bytes(text.encode())


if __name__ == "__main__":
    main()
