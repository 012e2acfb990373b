"""Write the plugin's manifests, hooks and skills again, after a change to the hook table, a skill or the version."""

import json
import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DESCRIPTION = "Keeps the context small: folds it into a record of the work, and stops oversized reads."
RELAY = "../src/zenify/mod/register.js"
SETUP = """description: On an older Claude Code, add zenify's statusline, and with "auto" its automatic restarts
argument-hint: "[auto | remove]"
disable-model-invocation: true
allowed-tools: ["Bash(zenify install:*)", "PowerShell(zenify install:*)"]
---
A recent Claude Code needs no setup: zenify's plugin draws the statusline unless I have my own, and `/znf on` turns \
auto on. An older one needs entries in its settings, and so does adding zenify to a statusline of my own. Run one \
command for me:

- `zenify install --auto` if my words below ask for auto or the fold, with `--budget TOKENS` if they give a size;
- `zenify uninstall` if they ask to remove or undo it;
- otherwise `zenify install`, which adds only the statusline.

The first run fetches a few Python packages, and may take a minute. If the sandbox stops it, change nothing by other \
means: tell me to type the command myself, after a `!`. Then tell me in a few lines what changed. If it says that \
something applies from the next start, tell me to restart Claude Code, and that `claude --continue` keeps this \
conversation. If it kept a statusline of my own, ask me before you run it again with `--wrap-statusline`.

$ARGUMENTS
"""


def contents() -> dict[str, str]:
    """By path in the repository."""
    import zenify
    from zenify.core.plugin_home import NAME
    from zenify.install import plugin, skill, wiring

    about = {"name": NAME, "description": DESCRIPTION}
    places = {"hooks": "./plugin/hooks.json", "skills": "./plugin/skills"}
    manifests = {
        ".claude-plugin/marketplace.json": about | {"owner": {"name": NAME}, "plugins": [about | {"source": "./"}]},
        ".claude-plugin/plugin.json": about | {"version": zenify.__version__, "author": {"name": NAME}} | places,
        "plugin/hooks.json": {"hooks": wiring.hook_groups(plugin.hook_command, wiring.PLACES), "modules": [RELAY]},
    }
    skills = {name: skill.body(name, "zenify") for name in skill.SKILLS} | {plugin.SETUP_SKILL: SETUP}
    return {path: json.dumps(value, indent=2) + "\n" for path, value in manifests.items()} | {
        # Without `name`, only `/zenify:NAME` would call it.
        f"plugin/skills/{name}/SKILL.md": f"---\n# Made by scripts/make_plugin.py.\nname: {name}\n{body}"
        for name, body in skills.items()
    }


def main() -> None:
    runpy.run_path(str(ROOT / "plugin/start.py"))  # puts this checkout on the path
    for name, text in contents().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_bytes(text.encode())


if __name__ == "__main__":
    main()
