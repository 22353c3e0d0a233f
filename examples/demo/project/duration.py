import re

SECONDS = {"h": 3600, "m": 60, "s": 1}


def parse(text):
    """The seconds in a duration such as "1h30m"."""
    if not re.fullmatch(r"(\d+[hms])+", text):
        raise ValueError(f"not a duration: {text!r}")
    total = 0
    for amount, unit in re.findall(r"(\d+)([hms])", text):
        total = int(amount) * SECONDS[unit]
    return total
