"""The stored format as docs/format.md gives it, written without the product's code."""

import hashlib
import json


def compact(value, **options):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, **options)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def contract_hash(contract):
    return sha256(compact(contract, sort_keys=True))


def read(folder):
    """A goal's state.json and its events."""
    lines = (folder / "events.jsonl").read_bytes().splitlines()
    return json.loads((folder / "state.json").read_bytes()), [json.loads(line) for line in lines]


def write_state(folder, document):
    body = compact({key: value for key, value in document.items() if key != "state_hash"})[:-1]
    (folder / "state.json").write_bytes(f'{body},"state_hash":"{sha256(body)}"}}\n'.encode())


def write(folder, document, events):
    """Stores both with every hash made anew, so that only their meaning can be at fault."""
    journal, link = b"", ""
    for event in events:
        body = compact({key: value for key, value in event.items() if key != "hash"})[:-1]
        link = sha256(link + body)
        journal += f'{body},"hash":"{link}"}}\n'.encode()
    (folder / "events.jsonl").write_bytes(journal)
    write_state(folder, {**document, "journal": {"seq": len(events), "bytes": len(journal), "hash": link}})


def backdate(folder, minutes):
    """Moves every stored time into the past, as if that many minutes had gone by."""

    def moved(text):
        return int(text) - minutes * 60_000 if len(text) == len("1700000000000") else int(text)

    def earlier(value):
        return json.loads(json.dumps(value), parse_int=moved)

    write(folder, *earlier(read(folder)))
    for path in folder.glob("turns.json"):
        path.write_text(compact(earlier(json.loads(path.read_text()))))
