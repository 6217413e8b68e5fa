"""What each kind of judge is told. Every word is part of its version."""

import re
from functools import partial

from ...schemas.judge_results import ReplyForm
from ...schemas.judges import Rubric
from ...store.workspace import sql_beside, sql_text

_sql = partial(sql_beside, __file__)
_ONE_OBJECT = "Reply with one JSON object and nothing else:"


def wording(form: ReplyForm) -> list[str]:
    """Without the rubric. `min` is no part of it: the judge is not told what passes, so its scores hold for any."""
    return _statement(form).split() + _reply(form).split()


def planning_sql(rubric: Rubric, form: ReplyForm) -> str:
    """Makes the view `planned` from `unanswered`. A view takes no parameters."""
    values = {"instructions": rubric.instructions, "sources": rubric.sources, "reply": _reply(form)}
    return re.sub(r"\$(\w+)", lambda name: sql_text(values[name[1]]), _statement(form))


def _statement(form: ReplyForm) -> str:
    name = "pair_prompt" if form.pairwise else "open_prompt" if _reply(form) else "prompt"
    return re.sub(r"(?m)^--.*", "", _sql(name))


def _reply(form: ReplyForm) -> str:
    """Empty where the statement has its own."""
    if form.scale:
        worst, best = form.scale
        evidence = (
            '"evidence": [{"answer_excerpt": "...", "source_id": "...", "source_excerpt": "..."}], ' * form.quotes
        )
        return (
            f"Rate the answer from {worst}, the worst, to {best}, the best. "
            f'{_ONE_OBJECT} {{{evidence}"reason": "...", "score": NUMBER}}. The score is null if you cannot tell.'
            + " Quote each claim and the source text behind it, and copy each excerpt exactly."
            * form.quotes
        )
    if form.quotes or form.pairwise:
        return ""
    return (
        f'{_ONE_OBJECT} {{"reason": "...", "verdict": "supported" | "unsupported" | "uncertain"}}. '
        "Say supported if the answer meets all that is asked of it, unsupported if it falls short in any part, "
        "and uncertain if you cannot tell."
    )
