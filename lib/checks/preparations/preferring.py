"""The `preference` check: each run's half of what the judge is shown. The halves meet when two runs are compared."""

from ....store.relations import Relation, new_table, over
from ..subjects import Subjects, check_sql
from .judging import Judging


class Preferring(Judging):
    reads = Judging.reads + check_sql("to_compare")

    def _answers(self, subjects: Subjects) -> Relation:
        shown = self._to_judge(subjects, sources="none")
        query = over(check_sql("to_compare"), subjects=subjects.whole, skipped=subjects.skipped, to_judge=shown)
        return new_table(subjects.space, "to_compare", query, **self._parameters)


PREPARATION = Preferring
