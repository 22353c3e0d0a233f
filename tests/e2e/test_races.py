"""32 processes at once on one goal: no update is lost, no path is leased twice, and none waits for ever."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Case, contract, task

RACERS = 32
PARTS = "alpha", "beta", "gamma"
TASKS = {f"{part}-{number}": part for part in PARTS for number in (1, 2)}  # two tasks want each path
ENDLESS = dict.fromkeys(["max_iterations", "max_stalls", "max_repeats"], 100000)


@pytest.mark.unsanitized
class Races(Case):
    moves = 6  # for each racer

    def race(self, name):
        """One racer's moves, as (command, exit code). One of the racers cancels the goal near its end."""
        chance, held, made = random.Random(name), None, []

        def play(line, code=(0, 1), **options):
            made.append((line.split()[0], self.cli(line, code=code, **options).code))
            return made[-1][1] == 0

        for move in range(self.moves):
            pick = chance.random()
            if name == "racer-0" and move == self.moves - 2:
                play("cancel", code=0)
            elif held:
                play(f"record --task {held} --owner {name} --outcome no-progress --tokens 3")
                held = None
            elif pick < 0.5:
                wanted = chance.choice(list(TASKS))
                held = wanted if play(f"claim --task {wanted} --owner {name}") else None
            elif pick < 0.6:
                play(f"verify --predicate check-{chance.choice(PARTS)}", code=1)
            elif pick < 0.7:
                play(f"note {name}-{move}")
            elif pick < 0.8:
                play("audit", code=0)
            else:
                kind = chance.choice(["SubagentStart", "SubagentStop", "PreToolUse-Edit"])
                play("hook", code=0, stdin=self.event(f"claude/{kind}", agent_id=name))
        return made

    def assert_leases_never_overlap(self):
        holders = {}
        for event in self.events():
            if event["type"] == "claimed":
                self.assertNotIn(TASKS[event["task"]], holders, event)
                holders[TASKS[event["task"]]] = event["task"]
            elif event["type"] == "recorded":
                self.assertEqual(holders.pop(TASKS[event["task"]]), event["task"])

    def test_the_journal_holds_exactly_what_was_acknowledged(self):
        tasks = [{**task(part), "id": name} for name, part in TASKS.items()]
        self.attach(contract(*PARTS, tasks=tasks, limits=ENDLESS))
        with ThreadPoolExecutor(RACERS) as pool:
            made = Counter(
                move for moves in pool.map(self.race, [f"racer-{n}" for n in range(RACERS)]) for move in moves
            )
        journaled = Counter(event["type"] for event in self.events())
        for command, kind in ("claim", "claimed"), ("record", "recorded"), ("note", "noted"), ("cancel", "ended"):
            self.assertEqual(journaled[kind], made[command, 0], kind)
        self.assertGreater(made["claim", 0], 0)
        self.assert_counters(iterations=made["record", 0], tokens=3 * made["record", 0])
        self.assertEqual(self.events()[-1]["type"], "ended")
        self.assert_leases_never_overlap()
        self.assert_sound()
        print(f"{made.total()} commands: {dict(made)}; {dict(journaled)}")


@pytest.mark.long
class LongRaces(Races):
    moves = 200
