"""One case of a dataset, as users write it."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .values import Behavior, Settings, Split, Text, as_text

SENT_FIELDS = ("id", "question", "messages", "context", "vars", "scope")
"""All that a system ever sees of a case. Every other field is a label."""


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_grades(value: Any) -> Any:
    if isinstance(value, dict):
        # A Parquet struct gives every case every other case's ids, as nulls.
        return {document: grade for document, grade in value.items() if grade is not None}
    if any(isinstance(item, list | dict) for item in _as_list(value)):
        raise ValueError("write a list of ids, or an object of id: grade")
    # As text first, or 1.1 and 1.10 would be one id.
    return dict.fromkeys(map(as_text, _as_list(value)), 1)


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Filled = Annotated[Text, Field(pattern=r"\S")]
Texts = Annotated[list[Text], BeforeValidator(_as_list)]
Fact = Annotated[list[Filled], Field(min_length=1), BeforeValidator(_as_list)]
"""The wordings of one fact, any of which counts."""
Facts = Annotated[list[Fact], BeforeValidator(_as_list)]
Grades = Annotated[dict[Filled, Annotated[int, Field(gt=-(2**31), lt=2**31)]], BeforeValidator(_as_grades)]


class Passage(Settings):
    id: Filled
    text: Text


def _distinct(passages: list[Passage]) -> list[Passage]:
    texts: dict[str, str] = {}
    for passage in passages:
        if texts.setdefault(passage.id, passage.text) != passage.text:
            raise ValueError(f"two passages have the id '{passage.id}', so a citation could mean either")
    return passages


class Message(Settings):
    role: Literal["system", "developer", "user", "assistant"]
    content: Text
    name: Text | None = None


@dataclass(frozen=True)
class Label:
    """Makes a field of `Case` a label, and says how it is read from a cell, stored and hashed.

    A new label needs nothing else. Its default is None, which is stored as null and left out of the hash.
    """

    shape: Literal["text", "word", "flag", "json", "texts", "ids", "facts", "grades"]
    """A `word` is one of a `Literal`'s. In a cell, `ids` are parted by commas, and `texts` and `facts` by lines."""
    description: str
    column: str | None = None
    """Its column's name, where that is not its own."""
    expects: bool = False
    """Whether it says what a right output is."""
    unordered: bool = False
    may_be_a_date: bool = False
    empty_if_unset: bool = False
    """Only for labels that store format 1 began with: an empty list is part of the hash."""


class Case(Settings):
    id: Filled
    question: Text | None = None
    messages: list[Message] | None = None
    context: Annotated[list[Passage], AfterValidator(_distinct)] | None = None
    vars: dict[Text, Any] | None = None
    scope: Any = None

    # The labels are hashed in this order.
    expected: Annotated[
        Any, Label("json", "The expected value, as JSON. NULL where the case gives none.", expects=True)
    ] = None
    answers: Annotated[
        Texts | None, Label("texts", "Accepted answers. Empty where there is no answer.", expects=True)
    ] = None
    relevant_ids: Annotated[
        Grades | None, Label("grades", "The documents whose grade is above 0.", expects=True, empty_if_unset=True)
    ] = None
    required_facts: Annotated[
        Facts | None,
        Label("facts", "Facts that the answer must state, each as its wordings.", expects=True, empty_if_unset=True),
    ] = None
    forbidden_claims: Annotated[
        Facts | None,
        Label("facts", "Claims that it must not make, each as its wordings.", expects=True, empty_if_unset=True),
    ] = None
    behavior: Annotated[Behavior, BeforeValidator(_lowered), Label("word", "What the system should do.")] = "answer"
    allowed_ids: Annotated[
        Texts | None, Label("ids", "The only documents that may be retrieved or cited.", expects=True, unordered=True)
    ] = None
    policy_version: Annotated[Text | None, Label("text", "The policy that the labels follow.", may_be_a_date=True)] = (
        None
    )
    category: Annotated[Text | None, Label("text", "The case's category.")] = None
    language: Annotated[Text | None, Label("text", "The question's language.")] = None
    tags: Annotated[Texts | None, Label("ids", "Free labels.", unordered=True, empty_if_unset=True)] = None
    group: Annotated[
        Text | None, Label("text", "The case's `group`, shared by paraphrases of one case.", column="case_group")
    ] = None
    split: Annotated[Split, BeforeValidator(_lowered), Label("word", "The case's split.")] = "regression"
    critical: Annotated[bool, Label("flag", "Whether the case must pass whatever the baseline did.")] = False
    labelled_by: Annotated[Text | None, Label("text", "Who wrote the labels.")] = None
    reviewed_by: Annotated[Texts | None, Label("ids", "Who checked them.", empty_if_unset=True)] = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.question is None and not self.messages:
            raise ValueError("a case needs a 'question' or 'messages'")
        return self


LABELS = {name: mark for name, field in Case.model_fields.items() for mark in field.metadata if type(mark) is Label}
"""By the names that users write. `tables.datasets.LABEL_COLUMNS` has them as they are stored."""


def labels_shaped(*shapes: str) -> set[str]:
    return {name for name, label in LABELS.items() if label.shape in shapes}
