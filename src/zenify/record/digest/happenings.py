"""What happened around the agent. Other agents' words stay out: the story says only where to find them."""

from zenify.host.transcript import authorship, orders
from zenify.host.transcript.events import HostText
from zenify.record import quoting, references
from zenify.record.digest import shell
from zenify.record.digest.allocator import Part, line
from zenify.record.digest.scene import Scene

INTERRUPTION = "interruption"
WORTH, HALF_LIFE = 6, 30


def of_text(given: HostText, scene: Scene) -> Part | None:
    worth, reference = scene.faded(WORTH, HALF_LIFE), references.mark(references.of(given))
    if given.is_interruption:
        return line(f"{quoting.DID}(the user interrupted you)", worth, INTERRUPTION)
    if given.kind == "teammate" and (senders := orders.senders(given)):
        return line(f"{quoting.DID}(a message came from {', '.join(senders)}{reference})", worth, "message")
    if given.text.startswith("<bash-input>"):
        command = shell.brief(authorship.tagged(given.text, "bash-input"), scene.work)
        return line(f"{quoting.DID}(the user ran: {quoting.one_line(command, shell.HEAD_CHARS)})", worth)
    return None
