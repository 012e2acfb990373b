# Sourced. `find_python` prints the path of a Python 3.11 or later. find-python.ps1 is its twin.

# It prints nothing if "$2" will not do. An exit code would not show that: an empty file runs, and succeeds.
try_python() {
    [ -x "$2" ] && "$2" -I -S "$1/plugin/probe.py" </dev/null 2>/dev/null
}

find_python() (
    set -f
    IFS=:
    for name in python3 python3.14 python3.13 python3.12 python3.11 python py; do
        for folder in $PATH; do
            case $folder in /*) ;; *) continue ;; esac # the current folder may be a stranger's repository
            [ -x "$folder/$name" ] && found=$(try_python "$1" "$folder/$name") && [ -n "$found" ] &&
                printf %s "$found" && exit
        done
    done
    exit 1
)
