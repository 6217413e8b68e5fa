"""One case from its first request to its last: its turns, and within a turn the steps that a model's tools take."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ...schemas.errors import InputError
from ...schemas.layout import OutputLayout
from ...schemas.systems import CalledSystem, HttpSystem, ModelSystem
from .attempts import Caller, storable_error
from .chat import ModelClient
from .clients import open_client, open_login
from .replies import Fields, Reply
from .secrets import Secrets
from .speakers import Habits, Speaker, ToApplication, ToModel
from .templates import names_in
from .transcripts import Turn, added_up, written

if TYPE_CHECKING:
    from .tools import Toolbox

_EXAMPLE_SESSION = "00000000-0000-4000-8000-000000000000"

Spend = Callable[[list[Reply]], None]
"""Is told of each request's attempts as they end."""


class Held(NamedTuple):
    attempts: list[Reply]
    """Those that were retried, and then all the others as one. So a step is never taken for a retry."""
    ending: list[Reply]
    """The last request's own attempts."""
    requests: int = 1


class Conversations:
    """Opening these, and `rehearse`, make no call and run no tool, so this is how bad settings are refused early."""

    def __init__(
        self, settings: CalledSystem, secrets: Secrets, place: str, layout: OutputLayout, needs_text: bool = False
    ) -> None:
        self._settings, self._secrets, self._place, self._needs_text = settings, secrets, place, needs_text
        self.client = open_client(settings, secrets, place)
        self._stand_ins = {"session": _EXAMPLE_SESSION}
        if open_login(settings, secrets, place):
            self._stand_ins["token"] = "[secret]"
        self._reads = _names_read(settings, secrets)
        self._habits = Habits(layout, "question" in self._reads)
        self._toolbox: Toolbox | None = None
        if isinstance(settings, ModelSystem) and settings.tools:
            from .tools import Toolbox as Tools

            self._toolbox = Tools(settings, place)

    @property
    def forgets(self) -> bool:
        """Whether nothing that the system is sent ties a turn to those before it."""
        return self._reads.isdisjoint({"messages", "session"})

    def first_request(self, case: Fields) -> Fields:
        speaker = self._speaker(case)
        speaker.begin(1)
        return speaker.request()

    def rehearse(self, case: Fields, answer: str = "…") -> list[Any]:
        """The body that each turn would send, were `answer` the reply to all."""
        if "turns" in case and self._reads.isdisjoint({"question", "messages"}):
            raise InputError(
                f"The case '{case['id']}' has turns, but {self._place} would send none of them; "
                "put {{ question }} or {{ messages }} in its body"
            )
        speaker, bodies = self._speaker(case), []
        reply = Reply("ok", answer, messages=[{"role": "assistant", "content": answer}])
        for turn in range(1, len(speaker.says) + 1):
            speaker.begin(turn)
            bodies.append(self.client.request(speaker.request() | self._stand_ins).body)
            speaker.hear(reply, _EXAMPLE_SESSION)
        return bodies

    async def hold(self, caller: Caller, case: Fields, spend: Spend) -> Held:
        if self._toolbox or "turns" in case:
            return await self._converse(caller, case, spend)
        spend(attempts := await caller.call(case))
        if (reply := attempts[-1]).uses_tools:
            self._finish(reply, [Turn(case.get("question"), reply.output, reply.reasoning, list(reply.messages))])
        return Held(attempts, attempts)

    async def close(self) -> None:
        if self._toolbox:
            self._toolbox.close()
        await self.client.close()

    def _speaker(self, case: Fields) -> Speaker:
        return ToModel(case, self.client) if isinstance(self.client, ModelClient) else ToApplication(case, self._habits)

    async def _converse(self, caller: Caller, case: Fields, spend: Spend) -> Held:
        speaker, failure = self._speaker(case), None
        turns: list[Turn] = []
        requests: list[list[Reply]] = []
        steps: list[Reply] = []
        waits: list[float | None] = []
        for number, say in enumerate(speaker.says, 1):
            speaker.begin(number)
            turns.append(turn := Turn(say, messages=[] if isinstance(speaker, ToModel) else None))
            steps = []
            while not failure:
                requests.append(await caller.call(speaker.request(), number > 1 and "session" in self._reads))
                spend(requests[-1])
                steps.append(reply := requests[-1][-1])
                turn.add(reply)
                speaker.hear(reply, caller.session)
                if reply.status != "ok":
                    failure = reply
                elif not reply.calls or (failure := self._refusal(reply)) or not self._can_answer(reply, case):
                    break
                else:
                    assert isinstance(speaker, ToModel)
                    failure = await self._answer(caller, speaker, turn, steps)
            waits.append(self._first_token_ms(steps))
            if failure or steps[-1].calls:
                break

        whole = added_up([attempts[-1] for attempts in requests])
        whole.reasoning = turns[-1].reasoning
        whole.first_token_ms = None if None in waits else max(wait or 0 for wait in waits)
        if failure:
            where = [f"turn {len(turns)}"] * speaker.has_turns + [f"step {len(steps)}"] * bool(self._toolbox)
            whole.status, whole.error = (
                failure.status,
                storable_error(f"{', '.join(where)}: {failure.error}", self._secrets),
            )
        self._finish(whole, turns)
        retried = [reply for attempts in requests for reply in attempts[:-1]]
        return Held([*retried, whole], requests[-1], len(requests))

    def _refusal(self, reply: Reply) -> Reply | None:
        fault = self._toolbox and next(filter(None, map(self._toolbox.fault_in, reply.calls)), None)
        return Reply("malformed", error=fault) if fault else None

    def _can_answer(self, reply: Reply, case: Fields) -> bool:
        return self._toolbox is not None and all(self._toolbox.can_answer(call, case) for call in reply.calls)

    async def _answer(self, caller: Caller, speaker: ToModel, turn: Turn, steps: list[Reply]) -> Reply | None:
        """Answer the last step's calls in order. Gives the failure, if there is one."""
        assert self._toolbox and turn.messages is not None and isinstance(self._settings, ModelSystem)
        if len(steps) == self._settings.max_steps:
            return Reply("truncated", error=f"the model was still calling tools at max_steps ({len(steps)})")
        answered, failure = [], None
        for call in steps[-1].calls:
            with caller.uninterrupted():
                result = await self._toolbox.answer(call, speaker.now)
            if result.output is None:
                failure = result
                break
            answered.append((call, result.output))
        if answered:
            turn.messages += speaker.give(answered)
        return failure

    def _first_token_ms(self, steps: list[Reply]) -> float | None:
        """How long a turn kept its user waiting for the answer."""
        last = self._first_token_of(steps[-1])
        return None if last is None else sum(step.latency_ms for step in steps[:-1]) + last

    def _first_token_of(self, reply: Reply) -> float | None:
        # Left unknown for a stream that is only a call, it would be unknown for the whole run.
        if reply.first_token_ms is None and reply.calls and getattr(self._settings, "stream", False):
            return reply.latency_ms
        return reply.first_token_ms

    def _finish(self, reply: Reply, turns: list[Turn]) -> None:
        reply.transcript = written(turns, self._secrets.blank_in_output)
        reply.first_token_ms = self._first_token_of(reply)
        if self._needs_text and reply.calls and reply.status == "ok":
            reply.status, reply.error = "truncated", "the model stopped to call a tool, so its text is not the answer"


def _names_read(settings: CalledSystem, secrets: Secrets) -> set[str]:
    """Which parts of a conversation reach the system. A model is sent all of it each time, so it has no session to keep."""
    if isinstance(settings, ModelSystem):
        return {"question", "messages"}
    if not isinstance(settings, HttpSystem):
        return {"question", "messages", "session"}
    in_templates = names_in([secrets.revealed[key] for key in ("url", "headers", "body")])
    return in_templates | ({"question", "messages"} if settings.body is None else set())
