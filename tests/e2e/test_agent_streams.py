"""The runner, with stand-ins for the agent programs that replay the real ones' output, whole or damaged."""

import json
import shlex
import time
from datetime import UTC, datetime, timedelta

import pytest

from harness import CAPTURES, CHECK, FIX, OBJECTIVE, Case

# For each program that prints events: a capture of a success, and the tokens in it.
SUCCESSES = {
    "claude": ("stream-success", 330),
    "codex": ("exec-success", 330),
    "opencode": ("success", 160),
    "gemini": ("success", 160),
}
JUNK = [
    b'{"type":"assistant","message":{"content":[{"type":"te',
    b'{"type":"from.a.later.release","error":"rate_limit","usage":{"input_tokens":7}}',
    b'{"type":7}',
    b"[]",
    b"\xff\xfe\xc3(\x00\x1b[2J",
    b'{"type":"text","part":{"text":"caf\xe9 \\u001b[2J"}}',
    b'{"type":"item.completed","item":{"type":"agent_message","text":"caf\xe9 \\u001b[2J"}}',
    b'{"type":"assistant","message":{"content":[{"type":"text","text":"caf\xe9 \\u001b[2J"}]}}',
    b'{"type":"message","role":"assistant","content":"caf\xe9 \\u001b[2J"}',
]


def captured(host, name):
    return (CAPTURES / host / f"{name}.jsonl").read_bytes()


def lines(*events):
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


class StandInCase(Case):
    def printing(self, data):
        """The shell fragment that prints these bytes."""
        path = self.out / f"stream{len(list(self.out.glob('stream*')))}"
        path.write_bytes(data)
        return f"cat {shlex.quote(str(path))}"

    def stand_in(self, host, body):
        """Put an agent on PATH under the host's name, and give it a project of its own."""
        agent = self.agent(body)
        self.script(f"bin/{host}", f'exec {agent} "$@"')
        self.new_project(agent.script.stem)
        return agent

    def run_with(self, host, *options):
        return self.start(
            "run --review-if-suspect", OBJECTIVE, "--check", CHECK, "--agent", host, *options, env={"TZ": "UTC"}
        )


class DamagedOutput(StandInCase):
    def test_junk_between_the_events_loses_none_of_them(self):
        junk = b"\n".join(JUNK) + b"\n"
        for host, (name, tokens) in SUCCESSES.items():
            stream = junk + captured(host, name).replace(b"\n", b"\n" + junk) + JUNK[0]
            self.stand_in(host, f"{FIX}; {self.printing(stream)}; {self.printing(junk)} >&2")
            run = self.run_with(host).expect(0)
            shown = (run.folder / "out").read_bytes() + (run.folder / "err").read_bytes()
            self.assertIn("caf\ufffd", shown.decode())
            self.assertNotIn(b"\x1b", shown)
            self.assert_counters(iterations=1, tokens=tokens, unreported_tokens=0)
            self.assert_sound()

    def test_a_crash_in_half_a_line_leaves_the_work_checked_and_the_usage_unknown(self):
        for host in *SUCCESSES, "dsh":
            self.stand_in(host, f"{FIX}; {self.printing(JUNK[0])}; kill -KILL $$")
            self.assertIn("tokens unknown", self.run_with(host).expect(0).text)
            self.assert_counters(iterations=1, unreported_tokens=1)

    def test_a_program_that_prints_only_junk_is_called_a_bounded_number_of_times(self):
        agent = self.stand_in("claude", self.printing(b"\n".join(JUNK)))
        self.run_with("claude", "--max-iterations", 2).expect(10)
        self.assertEqual(agent.calls, 2)


@pytest.mark.long
@pytest.mark.unsanitized
class Floods(StandInCase):
    def assert_survives(self, host, source, redirection=""):
        """A gigabyte from `source` costs the runner under 32 MB, and the goal's folder little."""
        name, tokens = SUCCESSES.get(host, (None, 0))
        ending = self.printing(b"\n" + captured(host, name)) if name else ""
        agent = self.stand_in(host, f"{source} | head -c {2**30} {redirection}; {FIX}; {ending}")
        options = "--notify", f"grep -E '^(Name|VmHWM):' /proc/$PPID/status > {self.out}/peak.txt"
        runner = self.launch(agent, shlex.join(options)) if host == "command" else self.run_with(host, *options)
        runner.child.wait(600)
        runner.expect(0)
        _, program, _, kibibytes, _ = self.noted("peak.txt").split()
        self.assertEqual(program, self.binary.name)
        self.assertLess(int(kibibytes) * 1024, 32e6)
        self.assertLess(sum(path.lstat().st_size for path in self.folder.rglob("*")) + len(runner.text), 5e6)
        self.assert_counters(iterations=1, tokens=tokens)

    def test_one_endless_line(self):
        for host in "claude", "dsh", "command":
            self.assert_survives(host, "cat /dev/zero")

    def test_endless_lines_on_stderr(self):
        self.assert_survives("gemini", f"yes {'noise' * 40}", ">&2")

    def test_endless_messages(self):
        message = lines({"type": "item.completed", "item": {"type": "agent_message", "text": "word " * 400_000}})
        self.assert_survives("codex", f"while {self.printing(message)}; do :; done")


class ModelFailures(StandInCase):
    def failing_once(self, host, failure):
        return self.stand_in(host, f"if [ $N = 1 ]; then {failure}; fi; {FIX}")

    def failure(self, host, name, code=1):
        return f"{self.printing(captured(host, name))}; exit {code}"

    def assert_stops_for_a_person(self, host, failure, cause):
        agent = self.failing_once(host, failure)
        self.assertIn(cause, self.run_with(host).expect(13).text)
        self.assertRegex(self.status("hold")["reason"], f"^{host} needs a person to log in or to add credit.*check")
        self.assert_counters(iterations=0, stalls=0, recoveries=0)
        self.cli("resume")
        self.assertEqual(agent.calls, 2)

    def test_a_failed_login_stops_for_a_person(self):
        for host, code in ("claude", 1), ("codex", 1), ("opencode", 1), ("gemini", 401 % 256):
            self.assert_stops_for_a_person(host, self.failure(host, "error-401", code), "401")
        self.assert_stops_for_a_person("dsh", "echo 'dsh: MISSING_CREDENTIAL: no API key' >&2; exit 1", "no API key")

    def test_no_credit_stops_for_a_person(self):
        self.assert_stops_for_a_person("claude", self.failure("claude", "error-credit"), "Credit balance is too low")
        self.assert_stops_for_a_person("codex", self.failure("codex", "error-quota"), "Quota exceeded")
        self.assert_stops_for_a_person("dsh", "echo 'dsh: QUOTA: Insufficient Balance' >&2; exit 1", "Balance")
        no_quota = captured("opencode", "error-429").replace(b"mock error 429", b"You exceeded your current quota")
        self.assert_stops_for_a_person("opencode", f"{self.printing(no_quota)}; exit 1", "quota")

    def test_claude_code_stopped_between_retries_is_rate_limited_and_charged_its_cost(self):
        retry = {"type": "system", "subtype": "api_retry", "error": "rate_limit", "error_status": 429}
        totals = {"total_cost_usd": 0.25, "modelUsage": {"model": {"inputTokens": 9}}}
        last_words = self.printing(lines({"type": "result", "is_error": True, "errors": ["aborted"], **totals}))
        self.failing_once("claude", f"trap '{last_words}; exit' INT; {self.printing(lines(retry))}; sleep 120")
        self.assertIn("(a rate limit: HTTP 429", self.run_with("claude", "--idle-timeout", 2).expect(0).text)
        self.assert_counters(iterations=1, stalls=0, tokens=9, cost=0.25)

    def test_a_rejected_option_stops_for_a_person(self):
        self.stand_in("codex", "echo \"error: unexpected argument '--frob'\" >&2; exit 2")
        self.assertIn("unexpected argument '--frob'", self.run_with("codex", "--", "--frob").expect(13).text)
        self.assert_counters(iterations=0, agent_calls=1)

    def test_a_rate_limit_is_waited_out_until_the_stated_reset(self):
        reset = datetime.now(UTC).replace(second=0, microsecond=0) + timedelta(hours=2)
        limit = {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": reset.timestamp()}}
        usage_limit = captured("codex", "error-usage-limit")
        retry_after = f'"responseHeaders":{{"retry-after":"{reset.timestamp() - time.time():.0f}",'
        streams = {
            "opencode": captured("opencode", "error-429").replace(b'"responseHeaders":{', retry_after.encode()),
            "claude": lines(limit) + captured("claude", "error-429-retry-after-3600"),
            "codex": usage_limit.replace(b"6:02 PM", f"{reset:%b %dth, %Y %I:%M %p}".encode()),
        }
        for host, stream in streams.items():
            agent = self.failing_once(host, f"{self.printing(stream)}; exit 1")
            runner = self.run_with(host)
            self.until(lambda runner=runner: "waiting until" in runner.text, runner)
            status = self.status()
            self.assertEqual((status["continuation"], agent.calls), ("waiting", 1))
            self.assertAlmostEqual(datetime.fromisoformat(status["hold"]["until"]), reset, delta=timedelta(minutes=1))
            self.cli("resume", code=(0, 1))
            runner.expect(0)
            self.assert_counters(iterations=1, stalls=0, agent_calls=2)
