# Runs one of the plugin's hooks. The plugin has one command for every system, so both sh and PowerShell source this
# file, and each skips the other's half. `set -- hook NAME` has given sh the name as $2, and PowerShell as $hook.
#
# The Python that was found is kept in the plugin's data folder. A hook always exits 0, so any other end starts a new
# search. Without a Python, the user is told once, when someone is there to read it, and only the session hook goes on
# looking.
echo --% >/dev/null; : ' | Out-Null
<#'

root=$CLAUDE_PLUGIN_ROOT data=${CLAUDE_PLUGIN_DATA:?} python=
exec 2>/dev/null
IFS= read -r python <"$data/python"
# sh would run an empty file as a script that succeeds.
[ -s "$python" ] && "$python" -I -S "$root/plugin/start.py" "$@" && exit
[ -e "$data/no-python" ] && [ "$2" != session ] && exit
. "$root/plugin/find-python.sh"
[ -n "$(try_python "$root" "$python")" ] && exit # the hook itself failed, and has read its input
if ! python=$(find_python "$root"); then
    true >"$data/python"
    case $CLAUDE_CODE_ENTRYPOINT in sdk-*) exit ;; esac
    set -C
    true >"$data/no-python" && cat "$root/plugin/no-python.json"
    exit
fi
printf '%s\n' "$python" >"$data/python"
[ -e "$data/no-python" ] && rm "$data/no-python"
exec "$python" -I -S "$root/plugin/start.py" "$@"

#>

$ErrorActionPreference = 'SilentlyContinue'
$kept, $told = "$env:CLAUDE_PLUGIN_DATA/python", "$env:CLAUDE_PLUGIN_DATA/no-python"
$python = if ([IO.File]::Exists($kept)) { [IO.File]::ReadAllText($kept).TrimEnd() }
if ([IO.File]::Exists($python)) {
    $global:LASTEXITCODE = 1
    try { & $python -I -S "$PSScriptRoot/start.py" hook $hook } catch { }
    if ($LASTEXITCODE -eq 0) { return }
}
if ([IO.File]::Exists($told) -and $hook -ne 'session') { return }
$failed, $python = $python, (& "$PSScriptRoot/find-python.ps1" $python)
if (-not $python) {
    [IO.File]::Delete($kept)
    if ($env:CLAUDE_CODE_ENTRYPOINT -like 'sdk-*') { return }
    try { [IO.File]::Open($told, 'CreateNew').Close() } catch { return }
    return [IO.File]::ReadAllText("$PSScriptRoot/no-python.json")
}
if ($python -eq $failed) { return } # the hook itself failed, and has read its input
[IO.File]::WriteAllText($kept, "$python`n")
[IO.File]::Delete($told)
& $python -I -S "$PSScriptRoot/start.py" hook $hook
