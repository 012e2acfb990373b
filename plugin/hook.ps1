# Runs one of the plugin's hooks. The plugin has one command for every system, so both sh and PowerShell source this
# file, and each skips the other's half. `set -- hook NAME` has given sh the name as $2, and PowerShell as $hook.
#
# The Python that was found is kept in the plugin's data folder. Without one, the user is told once, when someone is
# there to read it, and only the session hook goes on looking.
echo --% >/dev/null; : ' | Out-Null
<#'

root=$CLAUDE_PLUGIN_ROOT data=${CLAUDE_PLUGIN_DATA:?} python=
exec 2>/dev/null
IFS= read -r python <"$data/python"
if [ ! -x "$python" ]; then
    [ -e "$data/no-python" ] && [ "$2" != session ] && exit
    . "$root/plugin/find-python.sh"
    if ! python=$(find_python "$root"); then
        case $CLAUDE_CODE_ENTRYPOINT in sdk-*) exit ;; esac
        set -C
        true >"$data/no-python" && cat "$root/plugin/no-python.json"
        exit
    fi
    printf '%s\n' "$python" >"$data/python"
    [ -e "$data/no-python" ] && rm "$data/no-python"
fi
exec "$python" -I -S "$root/plugin/start.py" "$@"

#>

$ErrorActionPreference = 'SilentlyContinue'
$kept, $told = "$env:CLAUDE_PLUGIN_DATA/python", "$env:CLAUDE_PLUGIN_DATA/no-python"
$python = if ([IO.File]::Exists($kept)) { [IO.File]::ReadAllText($kept).TrimEnd() }
if (-not [IO.File]::Exists($python)) {
    if ([IO.File]::Exists($told) -and $hook -ne 'session') { return }
    $python = & "$PSScriptRoot/find-python.ps1"
    if (-not $python) {
        if ($env:CLAUDE_CODE_ENTRYPOINT -like 'sdk-*') { return }
        try { [IO.File]::Open($told, 'CreateNew').Close() } catch { return }
        return [IO.File]::ReadAllText("$PSScriptRoot/no-python.json")
    }
    [IO.File]::WriteAllText($kept, "$python`n")
    [IO.File]::Delete($told)
}
& $python -I -S "$PSScriptRoot/start.py" hook $hook
