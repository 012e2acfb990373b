# Prints the path of a Python 3.11 or later, or nothing. It tries $first first. find-python.sh is its twin.
param($first)

# The current folder may be a stranger's repository, and Get-Command would look there for `.` on PATH.
$folders = $env:PATH -split [IO.Path]::PathSeparator -match '^([A-Za-z]:)?[\\/]'
$ending = if ($env:OS -eq 'Windows_NT') { '.exe' }
$onPath = foreach ($name in 'python3', 'python', 'py') { foreach ($folder in $folders) { "$folder/$name$ending" } }
foreach ($program in @($first) + $onPath) {
    if (-not [IO.File]::Exists($program)) { continue }
    try { $found = $null | & $program -I -S "$PSScriptRoot/probe.py" --json 2>$null } catch { continue }
    if ($LASTEXITCODE -eq 0 -and $found) { return $found | ConvertFrom-Json }
}
