# Prints the path of a Python 3.11 or later, or nothing. find-python.sh is its twin.

foreach ($name in 'python3', 'python', 'py') {
    foreach ($program in Get-Command $name -CommandType Application -All -ErrorAction Ignore) {
        if (-not [IO.Path]::IsPathRooted($program.Source)) { continue }
        $found = $null | & $program.Source -I -S "$PSScriptRoot/probe.py" --json 2>$null
        if ($LASTEXITCODE -eq 0 -and $found) { return $found | ConvertFrom-Json }
    }
}
