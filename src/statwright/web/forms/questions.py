"""Ask the person at a browser before a change that they may not mean. A tool is never asked.

A question is raised inside the change's own transaction, which it ends. The browser sends the
request again with the answer. An answer names what was shown, so if that has changed in between,
the question is put again.
"""

from typing import Any

from statwright.errors import StatwrightError
from statwright.web.live import fingerprint
from statwright.web.visit import Visit


class QuestionError(StatwrightError):
    """`block`, in questions.html, draws it. Its answers are the `token` and a choice."""

    def __init__(self, block: str, about: Any) -> None:
        super().__init__(block)
        self.block, self.found = block, about
        self.token = f"{block}.{fingerprint(about)}."


def ask(visit: Visit, block: str, about: Any) -> str | None:
    """The choice that the person made, or None for a tool."""
    if not visit.wants_html:
        return None
    question = QuestionError(block, about)
    for answer in visit.answers:
        if answer.startswith(question.token):
            return answer.removeprefix(question.token)
    raise question
