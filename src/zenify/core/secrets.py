"""Masks credentials in text that zenify shows or stores: sessions' titles, commands in a record, and logged errors."""

import re

MASK = "(secret)"

_NAME = (
    r"(?:password|passwd|passphrase|[_-]pass|[_-]pwd?|secret|token|credentials?|[_-]auth|apikey"
    r"|(?:api|access|private|secret|license) key|[_-]key)"
)
# A variable or a call only says where the secret is.
_VALUE = r"""(?:"(?!\$)[^"\n]{1,200}"|'(?!\$)[^'\n]{1,200}'|(?![$=<-])[^\s"'&;,()]{3,}+(?!\())"""
_NOT_A_WORD = r"(?![a-z]{1,14}[.?!]?(?:[\s,;]|$))"
_IN_COMMAND = r"\b[^|;&\n]{0,200}? "

# Each is what leads up to a secret, and the secret.
_FORMS = (
    (r"authorization[\"']?[:=] ?[\"']?(?:\w{1,12} )?|\bbearer (?=\S{12})", _VALUE),
    (r"cookie: ", r"""[^"'\n]{1,4000}"""),
    (rf"{_NAME}[\"']? ?= ?|[?&](?:key|sig|signature)=", _VALUE),
    (rf"(?:--[\w-]{{0,30}}?{_NAME}|secret_access_key) ", _VALUE),
    (rf"{_NAME}[\"']?: ?{_NOT_A_WORD}|(?:password|token|secret|key)(?: is)? (?=[a-z]{{0,40}}\d)(?=\S{{6}})", _VALUE),
    (r"://[^\s:/@]{0,100}:", r"(?!\$)[^\s/]{1,200}(?=@)"),
    (r"(?<!\S)(?:-u ?|--user[ =])[\"']?[^\s:]{1,100}:(?!\d{1,5}\s|//)", _VALUE),
    (rf"\b(?:(?:mysql\w*|mariadb){_IN_COMMAND}(?-i:-p)|(?:sshpass|login|mongo\w*){_IN_COMMAND}-p ?)", _VALUE),
    (rf"\bredis-cli{_IN_COMMAND}-a |hooks\.slack\.com/services/|/api/webhooks/", _VALUE),
    (r"PRIVATE KEY-----", r"(?s:.+?)(?=-----END|\Z)"),
    (r"\b", r"(?-i:gh[pousr]_|github_pat_|glpat-|sk-|[prs]k_(?:live|test)_|xox[a-z]-|A[KS]IA|AIza|eyJ)[\w.-]{12,}"),
    (r"(?<![\w/+-])", r"(?-i:(?=(?:[\w+-]{0,40}?\d){4})(?=[\w+-]{0,40}?[a-z][A-Z])[\w+-]{32,})"),  # a random string
)
_SECRET = re.compile("|".join([f"({lead})(?:{secret})" for lead, secret in _FORMS]), re.IGNORECASE)


def masked(words: str) -> str:
    return _SECRET.sub(lambda found: found[found.lastindex or 0] + MASK, words)
