import gzip
import json

import pytest

from support.services import public_data


def test_extract_and_equals_give_the_27_accuracies_of_big_bench_hard(project):
    published, found = {}, {}
    for path in sorted(public_data("bbh").glob("*.json.gz")):
        file = {"path": str(path), "rows": "outputs", "repeats": "keep", "ignore": ["*"]}
        project.define(
            dataset=file | {"columns": {"question": "input", "expected": "target"}},
            systems={"model": file | {"type": "recorded", "columns": {"question": "input", "output": "prediction"}}},
            output={"extract": {"pattern": r"(?m)answer is (.*?)\.?$", "take": "last"}},
            checks=[{"type": "equals"}],
        )
        published[path.name] = json.loads(gzip.decompress(path.read_bytes()))["published"]["accuracy"]
        found[path.name] = 100 * project.evaluate("model").candidate.pass_rate.value

    assert len(found) == 27
    assert found == pytest.approx(published)
