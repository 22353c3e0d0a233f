"""The four APIs that the agent programs speak, as far as a scripted model needs them.

Each class reads one request and answers it with a text or with one tool call.
"""

import itertools
import json

SERIAL = itertools.count(1)


def new_id(prefix):
    return f"{prefix}_{next(SERIAL)}"


class Wire:
    """`answer` gives the whole reply, and the same as a list of streamed events."""

    trailer = ""

    def __init__(self, path, body):
        self.path = path
        self.body = body
        self.stream = bool(body.get("stream")) or ":streamGenerateContent" in path
        self.tools = self.tool_names()

    def is_housekeeping(self):
        """Whether the client asks on its own behalf, such as for a title."""
        return not self.tools

    def call(self, step):
        """The name and the input of the tool call that a step asks for, in this client's terms."""
        if "shell" in step:
            name = self.offered("Bash", "bash", "run_shell_command")
            return name, {"command": step["shell"], "description": "Scripted command"}
        if "write" in step:
            name = self.offered("Write", "write", "write_file")
            key = "filePath" if '"filePath"' in json.dumps(self.body.get("tools")) else "file_path"
            return name, {key: step["write"], "content": step["content"]}
        return step["tool"], step.get("input", {})

    def offered(self, *names):
        """A tool that was not offered is called all the same, as a model may do."""
        return next((name for name in names if name in self.tools), names[0])


class Messages(Wire):
    """Anthropic's API: Claude Code."""

    def tool_names(self):
        return {tool.get("name") for tool in self.body.get("tools") or []}

    def answer(self, step, use):
        if "say" in step:
            block = {"type": "text", "text": step["say"]}
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": step["say"]}
        else:
            name, arguments = self.call(step)
            block = {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": arguments}
            start, delta = {**block, "input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        usage = {
            "input_tokens": use["input"],
            "cache_read_input_tokens": use["cached"],
            "cache_creation_input_tokens": 0,
            "output_tokens": use["output"],
        }
        stop = {"stop_reason": "end_turn" if "say" in step else "tool_use", "stop_sequence": None}
        head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": self.body.get("model")}
        opening = {**head, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
        return {**head, "content": [block], "usage": usage, **stop}, [
            {"type": "message_start", "message": opening},
            {"type": "content_block_start", "index": 0, "content_block": start},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": use["output"]}},
            {"type": "message_stop"},
        ]


class Responses(Wire):
    """OpenAI's Responses API: Codex."""

    def tool_names(self):
        items = [self.body, *(item for item in self.body.get("input") or [] if isinstance(item, dict))]
        entries = [entry for item in items for entry in item.get("tools") or []]
        return {tool.get("name") for entry in entries for tool in entry.get("tools", [entry])}

    def is_housekeeping(self):
        return not self.tools or "thread_title" in json.dumps(self.body.get("client_metadata"))

    def call(self, step):
        if "tool" in step:
            return super().call(step)
        if "shell" in step:
            name, arguments = "exec_command", {"cmd": step["shell"]}
        else:
            lines = "".join(f"+{line}\n" for line in step["content"].splitlines())
            name, arguments = "apply_patch", f"*** Begin Patch\n*** Add File: {step['write']}\n{lines}*** End Patch\n"
        if name in self.tools:
            return name, arguments
        if "exec" in self.tools:  # code mode: tools are reached from JavaScript
            return "exec", f"text(await tools.{name}({json.dumps(arguments)}));"
        return "exec_command", {"cmd": f"apply_patch <<'PATCH'\n{arguments}PATCH\n"}

    def item(self, step):
        if "say" in step:
            content = [{"type": "output_text", "text": step["say"]}]
            return {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        name, arguments = self.call(step)
        item = {"call_id": new_id("call"), "name": name}
        if "namespace" in step:
            item["namespace"] = step["namespace"]
        if isinstance(arguments, str):
            return {**item, "type": "custom_tool_call", "input": arguments}
        return {**item, "type": "function_call", "arguments": json.dumps(arguments)}

    def answer(self, step, use):
        item = self.item(step)
        usage = {
            "input_tokens": use["input"] + use["cached"],
            "input_tokens_details": {"cached_tokens": use["cached"]},
            "output_tokens": use["output"],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(use.values()),
        }
        response = {"id": new_id("resp"), "status": "completed", "output": [item], "usage": usage}
        return response, [
            {"type": "response.created", "response": {"id": response["id"]}},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": response},
        ]


class Chat(Wire):
    """OpenAI's Chat Completions API: dsh and OpenCode."""

    trailer = "data: [DONE]\n\n"

    def tool_names(self):
        return {tool["function"]["name"] for tool in self.body.get("tools") or []}

    def answer(self, step, use):
        message, finish = {"role": "assistant", "content": step.get("say")}, "stop"
        if "say" not in step:
            name, arguments = self.call(step)
            function = {"name": name, "arguments": json.dumps(arguments)}
            message["tool_calls"] = [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]
            finish = "tool_calls"
        usage = {
            "prompt_tokens": use["input"] + use["cached"],
            "prompt_tokens_details": {"cached_tokens": use["cached"]},
            "completion_tokens": use["output"],
            "total_tokens": sum(use.values()),
        }
        head = {"id": new_id("chat"), "created": 0, "model": self.body.get("model")}
        chunk = {**head, "object": "chat.completion.chunk"}
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, [
            {**chunk, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        ]


class Gemini(Wire):
    """Google's generateContent API: Gemini CLI."""

    def tool_names(self):
        return {
            entry["name"] for tool in self.body.get("tools") or [] for entry in tool.get("functionDeclarations", [])
        }

    def answer(self, step, use):
        if "say" in step:
            part = {"text": step["say"]}
        else:
            name, arguments = self.call(step)
            part = {"functionCall": {"name": name, "args": arguments}}
        usage = {
            "promptTokenCount": use["input"] + use["cached"],
            "cachedContentTokenCount": use["cached"],
            "candidatesTokenCount": use["output"],
            "totalTokenCount": sum(use.values()),
        }
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        reply = {"candidates": [candidate], "usageMetadata": usage}
        return reply, [reply]


# By the end of the request's path, in lower case.
ROUTES = {"/messages": Messages, "/responses": Responses, "/chat/completions": Chat, "generatecontent": Gemini}
