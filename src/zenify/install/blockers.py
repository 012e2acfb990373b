"""What keeps the host from running hooks and mods that are in place."""

import os
from collections.abc import Iterator

from zenify.core.findings import Finding
from zenify.host.settings import hook_shapes
from zenify.host.settings.setup import MANAGED, Layer, Setup
from zenify.install import plugin, wiring

BARE_VARIABLES = ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE")
PLUGINS_ONLY = "strictPluginOnlyCustomization"
SKILLS_FOLDER = "skills-dir"  # the marketplace that a plugin in the skills folder counts as coming from
POLICY_GUARD = "sec-default@builtin"  # the host's own mod, which keeps compaction from any mod that a user installs
GUARDED_ORGANISATIONS = ("claude_team", "claude_enterprise")
ASK = "Ask your administrator."


def hooks_run(setup: Setup) -> bool:
    """Whether the plugin or some settings file has zenify's hooks, and nothing silences them."""
    return bool(wired_scopes(setup) or plugin.enabled_folder(setup)) and not any(of_hooks(setup))


def wired_scopes(setup: Setup) -> set[str]:
    return {layer.scope for layer in setup.layers if any(wiring.wired_hooks(layer.values))}


def of_hooks(setup: Setup) -> Iterator[Finding]:
    """What silences zenify's hooks.

    Hooks in managed settings run in spite of any key, unless those disable them too.
    """
    yield from _bare_mode()
    for layer, key, silenced in _switches(setup):
        if key == PLUGINS_ONLY and plugin.enabled_folder(setup):
            continue
        if MANAGED not in wired_scopes(setup) or (key, layer.scope) == ("disableAllHooks", MANAGED):
            yield _sets(layer, key, f"silences {silenced}")


def of_mod(setup: Setup, name: str) -> Iterator[Finding]:
    """What keeps a mod from loading, or from folding. `name` is its folder among the skills; the plugin's has none."""
    yield from _bare_mode()
    stops = f"keeps the mod {name or 'of the plugin'} from loading"
    layers = {key: layer for layer, key, _ in _switches(setup) if name or key != PLUGINS_ONLY}
    policy = _managed(setup, PLUGINS_ONLY)
    if name and "skills" in policy.values.items(PLUGINS_ONLY):
        layers[PLUGINS_ONLY] = policy
    for key, stops_if_listed in (("blockedMarketplaces", True), ("strictKnownMarketplaces", False)):
        policy = _managed(setup, key)
        is_listed = any(source.text("source") == SKILLS_FOLDER for source in policy.values.children(key))
        if name and key in policy.values.raw and is_listed == stops_if_listed:
            layers[key] = policy
    yield from (_sets(layer, key, stops) for key, layer in layers.items())
    plugin = f"{name}@{SKILLS_FOLDER}"
    choices = [layer for layer in setup.layers if plugin in layer.values.child("enabledPlugins").raw]
    if choices and choices[-1].values.child("enabledPlugins").raw[plugin] is False:
        yield _sets(choices[-1], f"enabledPlugins.{plugin}", stops)
    if not any(layer.scope == MANAGED for layer in layers.values()):
        yield from _policy_guard(setup)


def _policy_guard(setup: Setup) -> Iterator[Finding]:
    """Whether the host's own policy mod keeps ours from folding.

    That mod loads under any managed settings or organisation's login, unless `prependPlugins` there leaves it out.
    """
    first = _managed(setup, "prependPlugins").values
    if "prependPlugins" in first.raw and POLICY_GUARD not in str(first.items("prependPlugins")):
        return
    effect, remedy = "Claude Code lets no mod of yours fold", "Only your administrator can change that."
    if managed := [layer for layer in setup.layers if layer.scope == MANAGED and layer.values.raw]:
        yield Finding("info", f"holds managed settings, and with any of those {effect}", managed[0].path, remedy)
    elif setup.state.values.child("oauthAccount").text("organizationType") in GUARDED_ORGANISATIONS:
        yield Finding("info", f"with your Team or Enterprise login, {effect}", None, remedy)


def _bare_mode() -> Iterator[Finding]:
    for name in BARE_VARIABLES:
        if os.environ.get(name, "").strip().lower() in ("1", "true", "yes", "on"):
            yield Finding("fail", f"your environment sets {name}, which turns off hooks and mods", None, "Unset it.")


def _switches(setup: Setup) -> Iterator[tuple[Layer, str, str]]:
    """Each key that silences hooks, with where it is set and what it silences."""
    for key, find in (("disableAllHooks", Setup.deciding), ("allowManagedHooksOnly", _managed)):
        if (layer := find(setup, key)).values.flag(key):
            yield layer, key, "the hooks and the statusline"
    layer = _managed(setup, PLUGINS_ONLY)
    if layer.values.flag(PLUGINS_ONLY) or "hooks" in layer.values.items(PLUGINS_ONLY):
        yield layer, PLUGINS_ONLY, "hooks in settings files"


def _managed(setup: Setup, key: str) -> Layer:
    """The managed layer that sets a key which counts only there, or else a managed layer without it."""
    managed = [layer for layer in setup.layers if layer.scope == MANAGED]
    return next((layer for layer in reversed(managed) if key in layer.values.raw), managed[0])


def _sets(layer: Layer, key: str, effect: str) -> Finding:
    remedy = ASK if layer.scope == MANAGED else "Remove that key."
    return Finding("fail", f"sets {key}, which {effect}", layer.path, remedy)


def of_file(layer: Layer, host_version: tuple[int, ...]) -> Iterator[Finding]:
    """Why the host ignores a settings file, or a hook in it. An unknown version is `()`."""
    if layer.problem:
        yield Finding("fail", layer.problem, layer.path, "Fix the file: until then none of its settings apply.")
    strict = ".".join(map(str, hook_shapes.STRICT_UNTIL))
    for fault in hook_shapes.faults(layer.values):
        if layer.scope != MANAGED and () < host_version <= hook_shapes.STRICT_UNTIL:
            message = f"has a malformed hook, so your version of Claude Code ignores the whole file: {fault}"
            yield Finding("fail", message, layer.path, "Correct or remove that entry.")
        else:
            remedy = f"Correct or remove it: Claude Code {strict} ignores the whole file for it."
            yield Finding("warn", f"has a malformed hook, which does not run: {fault}", layer.path, remedy)
