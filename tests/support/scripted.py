"""Two live systems, `old` and `new`, whose every answer a test decides."""

from collections import Counter

from aiohttp import web
from passline.store.promotions import promote
from passline.store.store import Store

from .project import Project

CHECKS = [{"name": name, "type": "equals", "path": f"$.{name}"} for name in "ab"]
RIGHT = "."
ERROR = "!"
_OUTPUTS = {RIGHT: {"a": 1, "b": 1}, "a": {"a": 0, "b": 1}, "b": {"a": 1, "b": 0}, "x": {"a": 0, "b": 0}}


def cases(count, **fields):
    return [{"id": f"c{n:03}", "question": f"q{n}", "expected": _OUTPUTS[RIGHT], **fields} for n in range(count)]


class Scripted(Project):
    """A script has a string for each case and a letter for each ask, the last for ever.

    `.` is right, `a` and `b` fail that check, `x` fails both and `!` is an HTTP error. Cases past its end are right.
    """

    def __init__(self, folder, endpoint, count=20, **keys):
        super().__init__(folder)
        self.scripts, self.asked = {}, Counter()
        endpoint.reply = self._reply
        systems = {name: {"type": "http", "url": f"{endpoint.url}/{name}", "attempts": 1} for name in ("old", "new")}
        self.define(cases(count), systems, **{"checks": CHECKS} | keys)

    def _reply(self, request):
        system, case = request.path.strip("/"), int(request.body["id"][1:])
        answers = [*self.scripts.get(system, []), *[RIGHT] * (case + 1)][case]
        self.asked[system, case] += 1
        answer = answers[min(self.asked[system, case], len(answers)) - 1]
        return web.Response(status=500) if answer == ERROR else web.json_response(_OUTPUTS[answer])

    def run(self, script, baseline="promoted", system="new", old=(), **options):
        self.scripts = {"old": old, system: script}
        self.asked.clear()
        return self.evaluate(system, baseline, **options)

    def promote(self, result, force=False):
        return promote(Store(self.store), result.candidate.run_id, force=force)

    def start_with(self, script=(), **options):
        """Make a run of `new` the promoted baseline."""
        result = self.run(script, None, **options)
        self.promote(result, force=True)
        return result


def gates(result):
    return {gate.name: gate.verdict for gate in result.gates}


def reason(result, name):
    return next(gate.reason for gate in result.gates if gate.name == name)


def ids(listed):
    return [case.id for case in listed.cases]
