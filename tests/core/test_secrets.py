import pytest

from tests.support.chat import Chat
from zenify.core import error_log, secrets

KEY = "sk-ant-api03-Qu1nceLadd3rQu1nceLadd3r"


@pytest.mark.parametrize(
    "form",
    [
        "curl -u ann:{} localhost",
        "curl --user='ann:{}' localhost",
        "curl -H 'X-Api-Key: {}' localhost",
        'curl -H "Authorization: Basic {}" localhost',
        "curl -H 'Cookie: a=b; id={}' localhost",
        "curl 'localhost/?a=1&key={}&b=2'",
        "login --password {}",
        "login --client-secret={}",
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh a",
        "docker login -u ann -p {}",
        "redis-cli -a {} ping",
        "psql postgres://ann:{}@localhost/shop",
        "PGPASSWORD={} psql",
        "export DB_PASS='a {}'",
        "aws configure set aws_secret_access_key {}",
        '{{"token": "{}"}}',
        "the password is {}",
        "use ghp_{0}{0}",
        "use {0}{0}{0}{0}",
        "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
    ],
)
def test_a_credential_is_masked(form):
    masked = secrets.masked(form.format("Qu1nce7Lad"))
    assert "Qu1nce" not in masked
    assert masked.count(secrets.MASK) == 1


@pytest.mark.parametrize(
    "words",
    [
        "Fix the token: expiry is wrong, and the password reset too",
        "git push -u origin a:b; mkdir -p a/b; docker run -u 1000:1000 -p 80:80 a",
        "TOKEN=$TOKEN ./x --max-tokens 4096 --token $(cat a)",
        "git show 4be1f074be1f074be1f074be1f074be1f0712345",
        "go test -run TestSSHInvocationArgsRejectsOptionLikeDestination",
        "curl http://localhost:3000/a@b",
    ],
)
def test_other_text_is_left_alone(words):
    assert secrets.masked(words) == words


def test_titles_commands_and_the_error_log_are_masked(box):
    chat = Chat(box).prompt(f"Key {KEY} deploy it").reply(9_000, ("Bash", {"command": f"./x {KEY}"}, ""))
    Chat(box, "s2").prompt().reply(9_000).add({"type": "ai-title", "aiTitle": f"Use {KEY}"})
    report = box.zenify("cost", "--by", "session", "--csv").stdout
    assert "Key (secret) deploy it" in report
    assert "Use (secret)" in report
    assert "· ./x (secret)" in box.zenify("digest", chat.path).stdout
    error_log.record("hook", ValueError(KEY))
    assert box.errors() == ["ValueError: (secret)"]
