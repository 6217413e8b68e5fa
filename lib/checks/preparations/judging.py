"""The `judge` check: what the judge is shown, and its verdicts from the store."""

import re
from typing import Any

from ....schemas.checks import JudgeCheck
from ....schemas.suite import Suite
from ....store.relations import Relation, new_table, over
from ...judges.judge import judge_of, judge_sql
from ...judges.verdicts import inputs_for, judged
from ..subjects import Subjects, check_sql, layout_parameters
from . import Occasion, Preparation, Prepared


class Judging(Preparation):
    replaces = ("rubric",)
    reads = check_sql("to_judge") + judge_sql("inputs") + judge_sql("verdicts")

    def __init__(self, check: JudgeCheck, suite: Suite) -> None:
        super().__init__(check, suite)
        self.judge = judge_of(suite, check)
        self._layout = suite.output

    def content(self) -> dict[str, Any]:
        return {"rubric_version": self.judge.rubric_version, "judge_version": self.judge.version}

    def reads_calls(self) -> bool:
        return self.judge.rubric.sources == "transcript"

    def notes(self) -> list[str]:
        if placeholder := re.search(r"\{\{[^{}]*\}\}", self.judge.rubric.instructions):
            return [
                f"The rubric of the check {self.check.name} is no template, so {placeholder[0]} is sent as it stands."
            ]
        return []

    def inputs(self, subjects: Subjects, system: str) -> Relation:
        """Rows of the `judge_inputs` table."""
        answers = new_table(
            subjects.space,
            "to_judge",
            over(check_sql("to_judge"), subject=subjects.graded),
            sources=self.judge.rubric.sources,
            **layout_parameters(self._layout),
        )
        return inputs_for(subjects.space, self.judge, answers, system)

    def run(self, occasion: Occasion) -> Prepared:
        inputs = self.inputs(occasion.subjects, occasion.system)
        if occasion.ask:
            occasion.ask(self.judge, inputs)
        found = judged(occasion.subjects.space, inputs, self.judge.version, self.judge.rubric_version)
        relations = {"judge_inputs": inputs, "judge_verdicts": found.verdicts, "judge_settled": found.settled}
        return Prepared(relations, {"sources": self.judge.rubric.sources})


PREPARATION = Judging
