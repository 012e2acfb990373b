# The plugin's `zenify` in PowerShell. The file without an extension is its twin.

$config = if ($env:CLAUDE_CONFIG_DIR) { $env:CLAUDE_CONFIG_DIR } else { "$HOME/.claude" }
$kept = "$config/plugins/data/zenify-zenify/python"
$python = if ([IO.File]::Exists($kept)) { [IO.File]::ReadAllText($kept).TrimEnd() }
$python = & "$PSScriptRoot/../plugin/find-python.ps1" $python
if (-not $python) {
    [Console]::Error.WriteLine('zenify: there is no Python 3.11 or later on PATH; install one')
    exit 1
}
$start = '-I', '-S', "$PSScriptRoot/../plugin/start.py"
if ($MyInvocation.ExpectingInput) { $input | & $python @start @args } else { & $python @start @args }
exit $LASTEXITCODE
