"""A shell command as a step: whether it is known only to look, and its shortest spelling that says what was run."""

import re

from zenify.core import secrets
from zenify.host import tools
from zenify.host.transcript.events import Call

SCANNED_CHARS = 4_000

_DOCUMENT = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?([^\n]*)\n(.*?)(?:\n\s*\1\b|\Z)", re.DOTALL)
_COMMENT = re.compile(r"^[ \t]*#.*\n?", re.MULTILINE)
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*+"|'[^']*+'""", re.DOTALL)
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\$\(|`)")
_PREPARATION = (
    r"(?:\w+=(?:\$(?=\()|[^\s`(]*(?:\s+|(?=[;&]|$)))"
    r"|(?:sudo|time|env|nohup|do|then|else|if|while|until|!|\{|xargs(?: -\S+)*|timeout \S+)\s+)*+"
)
_SEGMENT = re.compile(rf"(?:^|[;&|(`\n])\s*{_PREPARATION}([^;&|()`\n]*)")
_GIT = r"git(?:[ ]-[cC][ ]\S+|[ ]--no-pager)*[ ]"
_COMMIT = re.compile(rf"{_GIT}commit\b(?!.* --dry-run)")
_STAGING = re.compile(rf"{_GIT}add\b")
_LOOK = re.compile(
    rf"""(?: cd|pwd|ls|tree|cat|bat|head|tail|less|wc|[ez]?grep|rg|ag|cut|uniq|tr|jq|nl|diff|file|stat|du|df|ps|lsof
           | which|type|echo|printf|test|\[+|true|sleep|date|for|done|fi|\}}|set|export|od|basename|dirname|
           | (?:find|fd)(?!.*[ ](?:-delete|-exec|-ok|-fprint|--exec|-[xX]\b)) | sort(?!.*[ ]-o)
           | (?:sed|awk)(?!.*[ ](?:-[a-zA-Z]*[if]|--in-place)) | \S*zenify[ ](?:recall|digest|peek|where)
           | {_GIT}(?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|merge-base|stash[ ](?:list|show)|worktree[ ]list
                     |(?:branch|remote)(?:[ ](?:-[arv]+|--show-current))*$)
           | gh[ ]\w+[ ](?:view|list|diff|status|checks)
        )(?:[ ]|$)""",
    re.VERBOSE,
)
_WRITES = re.compile(r">(?! ?/dev/null)")
_QUIETING = re.compile(r" ?\d?>(?:&\d| ?/dev/null)")
_TRIMMING = re.compile(r""" ?\| ?(?:tail|head|grep -v)\b(?:"[^"]*"|[^;&|"])*?(?= ?[;&|]|$)""")
_MOVING = re.compile(r'^cd "?([^\s";&]+?)/?"? ?(?:&&|;) ?')
_LONG_PATH = re.compile(r"(?<![\w:/.~])/(?:[^\s/\"']+/){3,}(?=[^\s/\"']+/[^\s/\"']+)")
_MESSAGE = re.compile(
    r"""\bcommit\b[^\n]*? -\w*m ?(?:"\$\(cat <<[^\n]*\n(.*?)\n\s*\w+\s*\)"|"([^"]*)"|'([^']*)')""", re.S
)
_TRAILER = re.compile(r"^\s*(?:[\w-]+-[Bb]y|Entire-\w+|Change-Id):.*|^.{0,3}Generated with .*", re.MULTILINE)


class ShellCommand:
    def __init__(self, command: str) -> None:
        self.text = command[:SCANNED_CHARS]
        plain = _DOCUMENT.sub(r"\2", _COMMENT.sub("", self.text))
        self.bare = _QUIETING.sub("", _QUOTED.sub('""', plain)).replace("\\\n", " ").strip()
        parts = [" ".join(words.split()) for words in _SEGMENT.findall(self.bare)]
        self.acting = [words for words in parts if not _LOOK.match(words)]  # the parts that may have had an effect
        hides_part = any(quoted[0] == '"' and _SUBSTITUTION.search(quoted) for quoted in _QUOTED.findall(plain))
        self.only_looks = not (self.acting or hides_part or _WRITES.search(self.bare) or command != self.text)
        self.commits = any(map(_COMMIT.match, self.acting))

    @property
    def programs(self) -> tuple[str, ...]:
        """Each with its first argument. They tell a new kind of command from a variation of a later one."""
        return tuple([" ".join(words.split()[:2]) for words in self.acting])

    @property
    def hides_status(self) -> bool:
        """Whether a pipe or a later command takes the place of its exit status."""
        return bool(re.search(r"[|;\n]|(?<!&)&(?!&)", self.bare))

    @property
    def commit_message(self) -> str:
        found = _MESSAGE.search(self.text) if self.commits else None
        document = _DOCUMENT.search(self.text) if re.search(r"\bcommit\b[^\n]* -\w*F ?-", self.bare) else None
        words = "".join(filter(None, found.groups())) if found else document[3] if document else ""
        return secrets.masked(_TRAILER.sub("", words).strip())

    def with_commit(self, subject: str, folder: str) -> str:
        """A command that commits, by its subject and whatever else it did."""
        commit = f'git commit{" --amend" * ("--amend" in self.bare)} "{subject}"'
        parts = [commit if _COMMIT.match(words) else words for words in self.acting if not _STAGING.match(words)]
        return tidied("; ".join(dict.fromkeys(parts)).replace('""', "…"), folder)

    def brief(self, folder: str) -> str:
        """On one line, without comments, the trimming of its output, or the long way to its folder."""
        lines = [line.strip() for line in self.text.replace("\\\n", " ").split("\n")]
        words = " ".join("; ".join([line for line in lines if line and not line.startswith("#")]).split())
        words = _MOVING.sub(lambda moved: "" if moved[1] == folder else f"cd {moved[1].rpartition('/')[2]}; ", words)
        return tidied(_TRIMMING.sub("", _QUIETING.sub("", words)), folder)


def tidied(words: str, folder: str) -> str:
    """Without secrets, or the long way to its files."""
    return _LONG_PATH.sub("…/", secrets.masked(words.replace(f"{folder}/", "") if len(folder) > 1 else words))


def command_of(call: Call) -> ShellCommand:
    return ShellCommand(call.input.text("command") if call.tool in tools.SHELL_TOOLS else "")


def runs_nothing(call: Call) -> bool:
    """Whether a call is known only to look, or to change the one file that it names."""
    is_passive = call.tool in (*tools.EDIT_TOOLS, *tools.TASK_LIST_TOOLS, "Read", "Grep", "Glob")
    return is_passive or (call.tool in tools.SHELL_TOOLS and command_of(call).only_looks)
