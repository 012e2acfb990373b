# Prints the path of a Python 3.11 or later, or nothing. find-python.sh is its twin.

# The current folder may be a stranger's repository, and Get-Command would look there for `.` on PATH.
$folders = $env:PATH -split [IO.Path]::PathSeparator -match '^([A-Za-z]:)?[\\/]'
foreach ($name in 'python3', 'python', 'py') {
    foreach ($folder in $folders) {
        $program = "$folder/$name$(if ($env:OS -eq 'Windows_NT') { '.exe' })"
        if (-not [IO.File]::Exists($program)) { continue }
        $found = $null | & $program -I -S "$PSScriptRoot/probe.py" --json 2>$null
        if ($LASTEXITCODE -eq 0 -and $found) { return $found | ConvertFrom-Json }
    }
}
