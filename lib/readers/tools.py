"""The layouts in which DeepEval, Ragas and OpenAI evals keep their samples."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from ...schemas.values import as_text, digest
from ..display.progress import log
from .cells import items_in
from .sheets import Cells, row_like

_HAS_ITS_OWN_PARTS = re.compile(r"""\s*(?:\{|\[\s*[\[{"]|```)""")


@dataclass(frozen=True)
class Layout:
    """Each part's columns, under all the names that the tool has used."""

    question: tuple[str, ...]
    answers: tuple[str, ...]
    context: tuple[str, ...] = ()
    relevant_ids: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    retrieved: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()
    """The texts of what was retrieved."""
    unused: tuple[str, ...] = ()
    separator: str | None = None
    """What parts a list's items in the tool's CSV files."""

    @cached_property
    def columns(self) -> set[str]:
        parts = self.question, self.answers, self.context, self.relevant_ids, self.output, self.retrieved, self.passages
        return {*chain(*parts), *self.unused}

    def case(self, row: dict[str, Any]) -> dict[str, Any]:
        """A sample as a case. Columns that the tool does not have are kept, so they may be Passline's labels."""
        case = row_like(row)
        case.update((name, value) for name, value in row.items() if name not in self.columns)
        if (asked := _one_of(row, self.question)) is None:
            raise ValueError(f"{self.question[0]}: is missing")
        case["messages" if isinstance(asked, list) else "question"] = asked
        if (answers := _one_of(row, self.answers)) is not None:
            # Only a plural column holds a list in a cell; elsewhere ["a", "b"] is the answer itself.
            listed = isinstance(answers, list) or "ground_truths" in row
            case["answers"] = items_in("answers", answers) if listed else [answers]
        if (passages := _one_of(row, self.context)) is not None:
            case["context"] = items_in("context", passages, self.separator if isinstance(row, Cells) else None)
        if (relevant := _one_of(row, self.relevant_ids)) is not None:
            case["relevant_ids"] = items_in("relevant_ids", relevant)
        return with_ids(case)

    def recorded(self, row: dict[str, Any]) -> dict[str, Any]:
        """The output that a sample holds, under the id of its case."""
        output = _one_of(row, self.output)
        if output is not None and (retrieved := self._retrieved(row, output)) is not None:
            output = {"answer": output, "retrieved": retrieved}
        recorded = row_like(row)
        recorded.update({name: row[name] for name in ("trial", "error", "latency_ms", "cost") if name in row})
        recorded.update(id=self.case(row)["id"], output=output)
        return recorded

    def _retrieved(self, row: dict[str, Any], output: Any) -> list[Any] | None:
        ids, texts = _one_of(row, self.retrieved), _one_of(row, self.passages)
        if texts is not None:
            texts = items_in(self.passages[0], texts, self.separator if isinstance(row, Cells) else None)
        if ids is not None:
            ids = items_in("retrieved", ids)
        elif texts and isinstance(output, str) and not _HAS_ITS_OWN_PARTS.match(output):
            # A bare number could be taken for a relevant document's id.
            ids = [f"retrieved-{number}" for number in range(1, len(texts) + 1)]
        if not texts or ids is None:
            return ids
        if len(ids) != len(texts):
            log.warning(
                "A sample has %d retrieved ids and %d passages, so only its ids are read.", len(ids), len(texts)
            )
            return ids
        return [{"id": id, "text": text} for id, text in zip(ids, texts, strict=True)]


LAYOUTS = {
    "deepeval": Layout(
        question=("input",),
        answers=("expected_output",),
        context=("context",),
        output=("actual_output",),
        passages=("retrieval_context",),
        unused=(
            "tools_called", "expected_tools", "name", "comments", "source_file",
            "additional_metadata", "custom_column_key_values",
        ),
        separator="|",
    ),
    "ragas": Layout(
        question=("user_input", "question"),
        answers=("reference", "ground_truth", "ground_truths", "expected_answer"),
        context=("reference_contexts",),
        relevant_ids=("reference_context_ids",),
        output=("response", "answer"),
        retrieved=("retrieved_context_ids",),
        passages=("retrieved_contexts", "contexts"),
        unused=(
            "multi_responses", "rubrics",
            "synthesizer_name", "persona_name", "query_style", "query_length",
        ),
    ),
    "openai_evals": Layout(question=("input",), answers=("ideal",)),
}  # fmt: skip


def with_ids(case: dict[str, Any]) -> dict[str, Any]:
    """Number passages that are bare text, and name a case without an id by what it asks, which no reordering changes."""
    if isinstance(passages := case.get("context"), list):
        case["context"] = [
            passage if isinstance(passage, dict) else {"id": str(number), "text": passage}
            for number, passage in enumerate(passages, 1)
        ]
    if case.get("id") is None:
        asked = {name: as_text(case[name]) for name in ("question", "messages", "context", "vars") if case.get(name)}
        if turns := case.get("turns"):
            asked["turns"] = _said_in(turns)
        if case.get("tool_results"):
            asked["tool_results"] = case["tool_results"]
        try:
            case["id"] = digest(asked, 12)
        except TypeError as error:
            raise ValueError(f"holds a value that JSON cannot ({error})") from error
    return case


def _said_in(turns: Any) -> list[Any]:
    """Without their labels, so that correcting one leaves the case its id."""
    return [as_text(turn.get("say") if isinstance(turn, dict) else turn) for turn in items_in("turns", turns)]


def _one_of(row: dict[str, Any], names: tuple[str, ...]) -> Any:
    given = [name for name in names if row.get(name) is not None]
    if len(given) > 1:
        raise ValueError(f"has both '{given[0]}' and '{given[1]}'; list one of them under 'ignore'")
    return row[given[0]] if given else None
