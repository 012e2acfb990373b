"""What the agent is asked to write before a restart. A fold, the meter's question and /znf-handoff ask for the same."""

HEADING, LAST_LINE = "## Notes", "END OF NOTES"
CONTENT = (
    "in at most 400 words: what exactly the current task requires, and rules that still bind you; what is done, and "
    "what is not verified or committed; what you found out (causes, how the code works, figures, what reviewers and "
    "subagents said); what you decided or ruled out, and why; what must not be done twice; and your next steps"
)
LEDGER = (
    f"a Markdown plan with the goal, the open items as `- [ ]` lines, and a section `{HEADING}` that ends in a line "
    f"{LAST_LINE}. That section is carried over whole, while tool output and your thinking are not, so write there, "
    f"{CONTENT}"
)
