"""A scripted agent that speaks the Agent Client Protocol: acp_agent.py SCRIPT LOG [ARGUMENT...].

SCRIPT is a JSON file. It maps each of the client's methods to steps; "session/prompt 2" is for the second prompt.
Every message of the client's is added to LOG. A step is one of:

    {"say": "text"}                       a piece of a message
    {"update": {...}}                     any session/update
    {"ask": {...}, "then": "command"}     ask about a tool call, and run the command if it is allowed;
                                          "options" may name the kinds of answer on offer
    {"shell": "command"}                  run a command, whose output goes to the client as it is
    {"request": {...}}                    send any request, and wait for its answer
    {"await": "method"}                   wait for a message
    {"result": {...}}, {"error": {...}}   answer; after the last step, the usual answer is given
    {"exit": status}
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

SESSION = "session-1"
USUAL_ANSWERS = {
    "initialize": {"protocolVersion": 1, "agentCapabilities": {}, "authMethods": []},
    "session/new": {"sessionId": SESSION},
    "session/set_config_option": {"configOptions": []},
    "session/prompt": {"stopReason": "end_turn"},
}
OPTION_KINDS = ["allow_always", "reject_always", "allow_once", "reject_once"]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    with open(sys.argv[2], "a") as log:
        log.write(line)
    return json.loads(line)


def update(fields):
    send(method="session/update", params={"sessionId": SESSION, "update": fields})


def ask(step):
    options = [{"optionId": f"id-{kind}", "name": "Choose", "kind": kind} for kind in step.get("options", OPTION_KINDS)]
    params = {"sessionId": SESSION, "toolCall": {"toolCallId": "tool-1", **step["ask"]}, "options": options}
    send(id=0, method="session/request_permission", params=params)
    if receive()["result"]["outcome"].get("optionId", "").startswith("id-allow"):
        subprocess.run(step.get("then", ""), shell=True)


def answer(request, steps):
    for step in steps:
        if "say" in step:
            update({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": step["say"]}})
        elif "update" in step:
            update(step["update"])
        elif "ask" in step:
            ask(step)
        elif "shell" in step:
            subprocess.run(step["shell"], shell=True, stdin=subprocess.DEVNULL)
        elif "request" in step:
            send(**step["request"])
            receive()
        elif "await" in step:
            while receive().get("method") != step["await"]:
                pass
        elif "exit" in step:
            sys.exit(step["exit"])
        else:
            return send(id=request["id"], **step)
    return send(id=request["id"], result=USUAL_ANSWERS[request["method"]])


def main():
    script, seen = json.loads(Path(sys.argv[1]).read_text()), Counter()
    while True:
        request = receive()
        if method := "id" in request and request.get("method"):
            seen[method] += 1
            answer(request, script.get(f"{method} {seen[method]}", script.get(method, [])))


if __name__ == "__main__":
    main()
