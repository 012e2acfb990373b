"""A shell command as a step: what sort it is, and its shortest spelling that still says what was run."""

import re

from zenify.record.work import Work

# The sorts: it reaches past the working files, builds or tests, shows git's state, only reads, or none of those.
EFFECT, CHECK, STATE, LOOK, OTHER = "effect", "check", "state", "look", "other"
HEAD_CHARS = 110
SCANNED_CHARS = 4_000

_DOCUMENT = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?([^\n]*)\n(.*?)(?:\n\s*\1\b|\Z)", re.DOTALL)
_COMMENT = re.compile(r"^[ \t]*#.*\n?", re.MULTILINE)
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*+"|'[^']*+'""", re.DOTALL)
_PREPARATION = (
    r"(?:\w+=(?:\$\(|\S*\s+)|(?:sudo|time|env|nohup|do|then|else|if|while|!|xargs(?: -\S+)*|timeout \S+)\s+)*+"
)
_SEGMENT = re.compile(rf"(?:^|[;&|(\n])\s*{_PREPARATION}([^;&|()\n]*)")
_GIT = r"git(?:[ ]-[cC][ ]\S+|[ ]--no-pager)*[ ]"
_EFFECT = re.compile(
    rf"""{_GIT}(?:commit|push|merge|rebase|cherry-pick|revert|reset|stash|tag[ ][^-]|tag[ ]-[asd]|checkout[ ]-[bB]
                 |switch[ ]-c|branch[ ]-[dDmM]|worktree[ ](?:add|remove))(?!-)
      | (?:gh|glab)[ ]\w+[ ](?:create|merge|comment|close|edit|review|ready|delete|upload|rerun|run)\b
      | (?:curl|http|gh[ ]api)\b.*(?:(?:-X|--method)[ ]?(?:POST|PUT|PATCH|DELETE)|[ ](?:-[dFf]|--data\S*|--json)[ ])
      | (?:mail|sendmail|scp|rsync|psql|mysql|mongosh|redis-cli|dropdb|createdb|crontab)\b""",
    re.VERBOSE,
)
_ON_FILES = re.compile(r"(?:git|rm|cp|mv|mkdir|touch|chmod|ln|sed|tee|\w*fmt|prettier)(?: |$)")
_EFFECT_WORD = (
    r"(?:migrate|deploy|publish|release|apply|upgrade|rollback|destroy|upload|send|notify|seed|charge|install|close"
    r"|delete|push|restart)(?![a-z])"
)
_NAMED_AS_EFFECT = re.compile(rf"(?:\S+ ){{0,4}}?\S*?(?<![a-z]){_EFFECT_WORD}")
_EFFECT_TARGET = re.compile(rf"\S*(?:make|gradlew?|mvnw?)(?: \S+){{0,4}}? (?:\w+[:_-])?{_EFFECT_WORD}(?!=)")
_COMMIT = re.compile(rf"{_GIT}commit\b")
_STATE = re.compile(rf"{_GIT}(?:status|diff.* --stat)")
_CHECK = re.compile(
    r"(?:\S+ ){0,3}?\S*?(?<![a-z])(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|tsc|ruff|mypy|pyright|eslint"
    r"|clippy|c?make|ninja|gradlew?|mvnw?|bazel|xcodebuild|tests?|build|lint|(?:type)?check|vet|compile|ci)(?![a-z])"
)
_LOOK = re.compile(
    r"(?:cd|pwd|ls|tree|cat|bat|head|tail|less|wc|[ez]?grep|rg|ag|fd|find|sed(?! -i)|awk|cut|sort|uniq|tr|jq|nl|diff"
    r"|file|stat|du|df|ps|which|type|echo|printf|test|\[+|true|sleep|date|for|done|fi|set|export|xxd|od|basename"
    rf"|\d*|\S*zenify (?:recall|digest|peek|where)|{_GIT}(?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|remote"
    r"|branch(?! -[dDmM])|stash (?:list|show)|merge-base)|gh \w+ (?:view|list|diff|status))(?: |$)"
)
_SORTS = (
    (STATE, _STATE),
    (LOOK, _LOOK),
    (EFFECT, _EFFECT),
    (EFFECT, _EFFECT_TARGET),
    (OTHER, _ON_FILES),
    (CHECK, _CHECK),
    (EFFECT, _NAMED_AS_EFFECT),
)
_WRITES = re.compile(r"(?<![\d&>])>>? ?(?!&|/dev/null)[\w./~$]")
_TRIMMING = re.compile(
    r""" ?2>(?:&1|/dev/null)| ?\| ?(?:tail|head|grep -v)\b(?:"[^"]*"|[^;&|"])*?(?= ?[;&|]|$)|^cd \S+ ?(?:&&|;) ?"""
)
_LONG_PATH = re.compile(r"(?<![\w:/.~])/(?:[^\s/\"']+/){3,}(?=[^\s/\"']+/[^\s/\"']+)")
_MESSAGE = re.compile(
    r"""\bcommit\b[^\n]*? -\w*m ?(?:"\$\(cat <<[^\n]*\n(.*?)\n\s*\w+\s*\)"|"([^"]*)"|'([^']*)')""", re.S
)
_TRAILER = re.compile(r"^\s*(?:[\w-]+-[Bb]y|Entire-\w+|Change-Id):.*|^.{0,3}Generated with .*", re.MULTILINE)
_SECRET = re.compile(
    r"(?i:((?:password|passwd|secret|token|api_?key)\w*[\"']?[=:] ?[\"']?|bearer |://[^\s:/@]+:(?=[^\s@/]+@)))[^\s\"'$@(]{6,}+(?!\()"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[prs]k_live_|xox[a-z]-|A[KS]IA|AIza|eyJ)[\w.-]{12,}"
)


def sorts_in(command: str) -> set[str]:
    """The sorts of its parts, other than those that only look. It is empty for a command that only reads."""
    found = {sort for _, sort in _sorted_parts(command)}
    return (found - {LOOK}) or ({OTHER} if _WRITES.search(_bare(command)) else set())


def with_commit(command: str, subject: str, work: Work) -> str:
    """A command that commits, by its subject and whatever else it did."""
    parts = [
        f'git commit "{subject}"' if _COMMIT.match(words) else without_secrets(words.replace('""', "…"))
        for words, sort in _sorted_parts(re.sub(r" ?2>(?:&1|/dev/null)", "", command[:SCANNED_CHARS]))
        if sort == EFFECT or (sort == OTHER and not _ON_FILES.match(words))
    ]
    return short_paths("; ".join(dict.fromkeys(parts)), work)


def _sorted_parts(command: str) -> list[tuple[str, str]]:
    parts = [" ".join(words.split()) for words in _SEGMENT.findall(_bare(command))]
    return [(words, next((sort for sort, pattern in _SORTS if pattern.match(words)), OTHER)) for words in parts]


def hides_status(command: str) -> bool:
    """Whether a pipe or a later command takes the place of its exit status."""
    return bool(re.search(r"[|;\n]", _bare(command)))


def _bare(command: str) -> str:
    """Without its documents, quoted text and comments."""
    unquoted = _QUOTED.sub('""', _DOCUMENT.sub(r"\2", _COMMENT.sub("", command[:SCANNED_CHARS])))
    return unquoted.replace("\\\n", " ").strip()


def commit_message(command: str) -> str:
    found = _MESSAGE.search(command[:SCANNED_CHARS])
    document = _DOCUMENT.search(command[:SCANNED_CHARS]) if re.search(r"\bcommit\b[^\n]* -\w*F ?-", command) else None
    words = "".join(filter(None, found.groups())) if found else document[3] if document else ""
    return _TRAILER.sub("", words).strip()


def brief(command: str, work: Work) -> str:
    """On one line, without comments, the trimming of its output, or the long way to its files."""
    lines = [line.strip() for line in command[:SCANNED_CHARS].replace("\\\n", " ").split("\n")]
    words = " ".join("; ".join([line for line in lines if line and not line.startswith("#")]).split())
    return without_secrets(short_paths(_TRIMMING.sub("", words), work))


def short_paths(words: str, work: Work) -> str:
    return _LONG_PATH.sub("…/", words.replace(f"{work.folder}/", "") if len(work.folder) > 1 else words)


def without_secrets(words: str) -> str:
    return _SECRET.sub(lambda found: f"{found[1] or ''}(secret)", words)
