from pathlib import Path

import pytest
from passline.lib.monitoring.plans import read_canary_plan
from passline.schemas.errors import InputError

WRITTEN = """name: support-1.10
control: 1.1
canary: 1.10
rollback_to: 1.1
window: {start: 2026-12-01T01:00:00+01:00, hours: 24}
stop:
  completion_rate: {max_drop: 0.03}
"""


def test_versions_stay_as_written_and_the_start_becomes_utc(project):
    plan = read_canary_plan(project.write("plan.yaml", WRITTEN))
    assert (plan.control, plan.canary, plan.window.end.isoformat()) == ("1.1", "1.10", "2026-12-02T00:00:00+00:00")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rollback_to: 1.1\n", "", "rollback_to: is missing"),
        ("rollback_to: 1.1", "rollback_to: 1.10", "'rollback_to' and 'canary' are both '1.10'"),
        ("+01:00", "", "line 5: window.start: '2026-12-01T01:00:00' has no time zone"),
        ("2026-12-01T01:00:00+01:00", "01/12/2026", "line 5: window.start: '01/12/2026' is not a time"),
        (", hours: 24", "", "line 5: window.hours: is missing"),
        ("completion_rate", "completion", "line 7: stop: unknown key 'completion'; did you mean 'completion_rate'"),
        ("{max_drop: 0.03}", "", "line 7: stop.completion_rate: give 'min' or 'max_drop'"),
        ("{max_drop: 0.03}", "false", "line 6: stop: name at least one condition"),
        ("0.03", "3", "line 7: stop.completion_rate.max_drop: should be less than 1"),
        ("support-1.10", "../x", "line 1: name"),
        (WRITTEN, "", "is not a plan"),
    ],
)
def test_a_faulty_plan_is_refused_with_its_line_and_cause(project, old, new, message):
    with pytest.raises(InputError) as refusal:
        read_canary_plan(project.write("plan.yaml", WRITTEN.replace(old, new)))
    assert message in str(refusal.value)


def test_a_plan_may_be_reworded_but_not_changed(trial):
    first = trial.look(hour=-1, name="same")
    again = trial.look(name="same", min_events=100, window={"hours": 24.0, "start": "2026-01-05T01:00:00+01:00"})
    assert (again.registered_at, again.registered_late) == (first.registered_at, False)
    with pytest.raises(InputError, match=r"stop.completion_rate.max_drop was 0.05 and is now 0.2"):
        trial.look(name="same", stop={"completion_rate": {"max_drop": 0.2}})


def test_a_plan_first_seen_in_its_window_is_marked_in_every_report(trial):
    for hour in (1, 48):
        look = trial.look(hour, "late")
        assert look.registered_late
        assert "first seen at 2026-01-05 01:00 UTC, after its window began" in Path(look.report).read_text()


def test_a_category_cannot_add_markup_to_the_report(trial):
    look = trial.add("old", 10, category="<img src=x>|[a](b)\n`@team").look()
    assert r"| `<img` `` src=x>\|[a](b)\n`@team `` | 10 |" in Path(look.report).read_text()
