"""Rules that hold for every command's options and output."""

import click
import pytest

from support.released import commands

RUN = "run", "suite.yaml", "--baseline", "baseline", "--candidate", "fixed"


def test_no_command_drops_one_of_two_values(project):
    twice = [
        (name, option.opts[0])
        for name, command in commands()
        for option in command.params
        if isinstance(option, click.Option) and not (option.is_flag or option.multiple)
    ]
    assert {("passline run", "--candidate"), ("passline traffic ingest", "--timezone")} < set(twice)
    for name, flag in twice:
        done = project.command(*name.split()[1:], flag, "1", f"{flag}=2")
        assert (done.returncode, f"{flag} is given more than once" in done.stderr) == (2, True), name


def test_a_flag_and_its_opposite_are_refused(refund):
    done = refund.command(*RUN, "--tracked", "--untracked")
    assert (done.returncode, "not both" in done.stderr) == (2, True)


def test_what_may_be_repeated_still_can_be(refund):
    repeats = "--split", "dev", "--split", "regression", "--json", "--json", "--untracked", "--untracked"
    assert refund.command(*RUN, *repeats, "--dry-run").returncode == 0


@pytest.mark.parametrize("arguments", [RUN, ("compare", "suite.yaml", "a", "b"), ("resume", "a")], ids=lambda a: a[0])
def test_changes_are_not_accepted_without_a_reason(refund, arguments):
    done = refund.command(*arguments, "--accept-changes", " ")
    assert (done.returncode, "needs a reason" in done.stderr) == (2, True)


def test_a_label_that_the_terminal_cannot_show_does_not_cost_the_verdict(project):
    project.define([{"id": "退款", "question": "?", "answers": ["十四"], "category": "政策"}])
    project.record("new", {"退款": "三十"})
    done = project.cli("run", "suite.yaml", "--candidate", "new", PYTHONIOENCODING="cp1252")
    assert (done.returncode, "FAIL" in done.stdout, "\\u9000\\u6b3e" in done.stdout) == (1, True, True), done.stderr
