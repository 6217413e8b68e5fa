"""SQuAD's layout: articles of paragraphs, each with its questions."""

from collections.abc import Iterator
from typing import Any

from ...schemas.errors import InputError
from ..readers.files import LocalFile
from ..readers.rows import Rows, read_rows


def read_squad(file: LocalFile) -> Rows:
    def questions(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        place = "the top level"
        try:
            for article_number, article in enumerate(document["data"]):
                place = f"data[{article_number}]"
                title = article.get("title")
                for number, paragraph in enumerate(article["paragraphs"]):
                    place = paragraph_place = f"data[{article_number}].paragraphs[{number}]"
                    passage = {"id": f"{title or article_number}-{number}", "text": paragraph["context"]}
                    for index, question in enumerate(paragraph["qas"]):
                        place = f"{paragraph_place}.qas[{index}]"
                        yield place, _case(question, passage, title)
        except KeyError as error:
            raise InputError(f"{file.name}, {place}: not SQuAD's layout; {error} is missing") from error
        except (TypeError, AttributeError) as error:
            raise InputError(f"{file.name}, {place}: not SQuAD's layout") from error

    return read_rows(file, "json", unpack=questions)


def _case(question: dict[str, Any], passage: dict[str, Any], title: str | None) -> dict[str, Any]:
    answers = list(dict.fromkeys(answer["text"] for answer in question["answers"]))
    return {
        "id": question["id"],
        "question": question["question"],
        "context": [passage],
        "answers": answers,
        "relevant_ids": [passage["id"]] if answers else [],
        "behavior": "answer" if answers else "abstain",
        "category": title,
    }
