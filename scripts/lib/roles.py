#!/usr/bin/env python3
"""Write each host's form of the roles from skills/raphael-loop/roles: roles.py [FOLDER].

FOLDER defaults to the skill's own agents/ folder.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

SKILL = Path(__file__).resolve().parents[2] / "skills" / "raphael-loop"

READ_ONLY = "This role is read-only: change no file of the project, with a tool or through the shell."
# Only for a sub-agent: under `raphael run`, the runner itself verifies and signs off.
IN_A_HOST = {
    "raphael-verifier": (
        "Run the checks with `raphael verify`, and read the changes with `raphael diff`. When you are asked for a"
        " review, give the verdict yourself: `raphael signoff --gate review --by verifier --verdict approve`, or"
        " `--verdict reject` with a `--finding TEXT` for each fault. Add `--task ID` when you review one task."
    ),
}


@dataclass
class Role:
    name: str
    description: str
    read_only: bool
    prompt: str


def read_role(source: Path) -> Role:
    _, front_matter, body = source.read_text(encoding="utf-8").split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in front_matter.splitlines())
    read_only = json.loads(fields["read_only"])
    paragraphs = [body.strip(), IN_A_HOST.get(fields["name"]), READ_ONLY if read_only else None]
    return Role(fields["name"], fields["description"], read_only, "\n\n".join(filter(None, paragraphs)) + "\n")


def markdown(role: Role, more_front_matter: str = "") -> str:
    return f"---\nname: {role.name}\ndescription: {json.dumps(role.description)}\n{more_front_matter}---\n{role.prompt}"


def claude(role: Role) -> str:
    return markdown(role, "disallowedTools: Write, Edit, NotebookEdit\n" if role.read_only else "")


def codex(role: Role) -> str:
    # No sandbox_mode: Codex does not enforce it for a role, and a read-only role still writes the goal's state.
    return (
        f"name = {json.dumps(role.name)}\n"
        f"description = {json.dumps(role.description)}\n"
        f"developer_instructions = '''\n{role.prompt}'''\n"
    )


def main(folder: Path) -> None:
    for role in map(read_role, (SKILL / "roles").glob("*.md")):
        forms = ("claude", "md", claude(role)), ("codex", "toml", codex(role)), ("dsh", "md", markdown(role))
        for host, suffix, text in forms:
            (folder / host).mkdir(parents=True, exist_ok=True)
            (folder / host / f"{role.name}.{suffix}").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else SKILL / "agents")
