"""Pictures and the HTML report, each at two sizes ten times apart."""

import tables
from measure import Cost, expect, median
from track import Costs, Track

# Ten times the work, and a logarithm: log 1,000 is 1.5 times log 100.
TARGET = 15

COMMANDS = [
    *(f"draw --view {view}" for view in ["plans", "net", "states", "sequence", "goals", "activity"]),
    "draw --view plans --reduce all",
    "draw --view sequence --fault 1",
    "check --format html",
]


def tree(plans: int) -> str:
    """Each plan achieves three subgoals, and then tells one of three other agents. The last action never comes."""
    lines = ["scenario Work { goal g0  action Finish }", "agent A0 { start { achieve g0 } }"]
    for n in range(plans):
        children = [f"g{child}" for child in range(3 * n + 1, min(3 * n + 4, plans))]
        body = "; ".join(f"achieve {child}" for child in children)
        lines.append(f"agent A0 {{ plan p{n} on g{n} {{ {body}; send note{n % 7} to A{1 + n % 3} }} }}")
        lines.extend([f"goal g{n} = seq {', '.join(children)}"] if children else [])
    lines.extend(f"agent A{n} {{ plan Read on note{n} {{}} }}" for n in (1, 2, 3))
    return "\n".join(lines)


def race(track: Track) -> list[Costs]:
    sizes = (3, 30) if track.tiny else (100, 1_000)
    designs = [track.design(f"tree-{plans}", tree(plans)) for plans in sizes]

    def cost(command: str, design: object) -> Cost:
        is_report = command.startswith("check")
        arguments = [track.binary, *command.split(), design, "--threads", 1]
        runs = [track.stopwatch.time(arguments, status=int(is_report)) for _ in range(track.repeat)]
        expect("the last tag", runs[0][1].rsplit("<", 1)[-1], "/html>\n" if is_report else "/svg>\n")
        return median([cost for cost, _ in runs])

    columns = ["command", *(f"{plans:,} plans" for plans in sizes), "growth in time", "target"]
    tables.heading("Pictures", "A tree of goals and plans that has a fault, on one thread.", columns)
    for command in track.chosen(COMMANDS):
        small, large = (cost(command, design) for design in designs)
        growth = tables.at_most(large.seconds / small.seconds, TARGET)
        tables.line([f"`{command}`", tables.seconds(small), tables.seconds(large), *growth])
    return []
