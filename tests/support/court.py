"""A project with a judge."""

import json

from passline.flows import calibrate

from .endpoint import completion

SOURCE = "Refunds take 14 days."


class Court:
    """A project whose judge is an endpoint. It rejects an answer with "wrong" in it, and doubts one with "maybe"."""

    def __init__(self, project, endpoint):
        self.project, self.endpoint = project, endpoint
        self.judge = {"type": "openai", "base_url": endpoint.url, "model": "judge-1", "attempts": 1}
        self.judge["price"] = {"input_per_million": 10_000, "output_per_million": 0}
        self.decide = self.fairly
        endpoint.reply = self.reply
        case = {"question": "How long?", "context": [{"id": "policy", "text": SOURCE}]}
        project.define([{"id": id, **case} for id in "abc"])
        self.define()

    @staticmethod
    def fairly(answer):
        return "unsupported" if "wrong" in answer else "uncertain" if "maybe" in answer else "supported"

    def reply(self, request):
        answer = request.body["messages"][-1]["content"].split("<answer-")[1].split("\n</answer-")[0].split("\n", 1)[1]
        if not isinstance(verdict := self.decide(answer), str):
            return verdict
        evidence = [{"answer_excerpt": answer, "source_id": "policy", "source_excerpt": SOURCE}]
        return completion(json.dumps({"verdict": verdict, "evidence": evidence, "reason": "so it reads"}))

    def define(self, *others, judge=None, **settings):
        check = {"name": "support", "type": "judge", "judge": self.judge | (judge or {}), **settings}
        self.project.define(checks=[check, *others])

    def labels(self, each=20, by="Support team"):
        example = {"question": "How long?", "context": [{"id": "policy", "text": SOURCE}], "labelled_by": by}
        return [
            {"id": f"{word}-{n}", "answer": f"{word} {n}", "label": label, **example}
            for word, label in (("right", "supported"), ("wrong", "unsupported"))
            for n in range(each)
        ]

    def calibrate(self, rows=None, probes=False, **options):
        labels = self.project.write("labels.jsonl", rows or self.labels())
        return calibrate.fn(self.project.suite, labels, store=self.project.store, probes=probes, **options)

    def answers(self, name, *texts):
        self.project.record(name, dict(zip("abc", texts, strict=True)))
