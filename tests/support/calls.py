"""Messages with tool calls, in OpenAI's shape."""

import json


def user(text):
    return {"role": "user", "content": text}


def says(text):
    return {"role": "assistant", "content": text}


def calls(name, id="c1", text=None, **arguments):
    call = {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": text, "tool_calls": [call]}


def returns(content, id="c1"):
    return {"role": "tool", "tool_call_id": id, "content": content}


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def made(*listed, answer="Done."):
    """An application's output that lists its calls."""
    return {"answer": answer, "tool_calls": list(listed)}
