"""Decides whether a PDF may be sent whole, which is all that Read can do without pdftoppm.

A PDF that the API refuses stays in the conversation, and so makes every later request fail too.
"""

from zenify.core import error_log
from zenify.core.pdf_facts import Facts
from zenify.core.store import Store
from zenify.host import tools
from zenify.host.events import HookEvent

# These limits are on all the PDFs of one conversation together.
MAX_BYTES = 12_000_000  # 16 MB in base64, where a request may be 32 MB, or 20 MB on Bedrock
MAX_PAGES = 100  # the API's limit for a request, on models with a 200k window


def admit(facts: Facts, size: int, event: HookEvent) -> str:
    """Why this PDF cannot be sent whole. If it can, the answer is empty and it counts towards the limits."""
    if facts.encrypted:
        return "the API refuses an encrypted PDF"
    if not facts.pages:
        return "it may be damaged, which would make the API refuse every later request"
    if facts.pages > tools.WHOLE_PDF_PAGES:
        return "Read cannot take part of it"
    if size > MAX_BYTES:
        return "it would crowd out the API's limit on a request"
    try:
        fits = not event.session_id or _count(facts.pages, size, event)
    except OSError as error:
        error_log.record("read-guard", error)
        fits = True
    return "" if fits else "with the PDFs already read it would pass the API's limit on a request"


def _count(pages: int, size: int, event: HookEvent) -> bool:
    """Add a PDF to the conversation's total if it fits.

    This holds the lock, since parallel Reads are judged at once.
    """
    store = Store(event.session_id, event.workspace, event.transcript)
    with store as session:
        tally = store.open_agent(event.agent_id) if event.agent_id else session
        sent = {**tally.whole_pdfs, event.call_id or str(len(tally.whole_pdfs)): [pages, size]}
        all_pages, all_bytes = map(sum, zip(*sent.values(), strict=True))
        if all_pages > MAX_PAGES or all_bytes > MAX_BYTES:
            return False
        tally.whole_pdfs = sent
    return True
