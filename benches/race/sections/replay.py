"""Replaying a log, against `jq` merely reading and printing it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import tables
from measure import expect, median
from tables import OUR_COLUMNS, Row
from track import Costs, Json, Task, Track

TARGET = 5
# Ten times the conversations must not need more memory, but for noise.
MEMORY_TARGET = 1.25
OPEN_AT_ONCE = 1_000

PROTOCOL = """protocol Auction {
  each b: Bidder { Manager -> b: cfp  alt { b -> Manager: bid } or { b -> Manager: refuse } }
  some w: Bidder { Manager -> w: accept  w -> Manager: done }
}"""

Message = tuple[str, str, str]


def auction(chance: random.Random) -> list[Message]:
    """One to three of a hundred bidders."""
    bidders = [f"bidder{n}" for n in chance.sample(range(1, 101), chance.randint(1, 3))]
    calls = [("manager", bidder, "cfp(paint)") for bidder in bidders]
    answers = [
        (it, "manager", f"bid({chance.randrange(1000)})" if chance.random() < 0.8 else "refuse") for it in bidders
    ]
    return [*calls, *answers, ("manager", bidders[0], "accept"), (bidders[0], "manager", "done")]


def interleaved(chance: random.Random) -> Iterator[tuple[int, Message, bool]]:
    """Each message, with the number of its conversation and whether it ends that."""
    numbers = count()
    held = [(next(numbers), auction(chance)) for _ in range(OPEN_AT_ONCE)]
    while True:
        at = chance.randrange(OPEN_AT_ONCE)
        number, rest = held[at]
        yield number, rest.pop(0), not rest
        if not rest:
            held[at] = (next(numbers), auction(chance))


@dataclass(frozen=True)
class Log:
    is_json: bool

    def __str__(self) -> str:
        return "JSON lines" if self.is_json else "CSV"

    def write(self, path: Path, lines: int) -> int:
        """Gives the number of conversations that end."""
        ended = 0
        with path.open("w") as out:
            out.write("" if self.is_json else "time,conversation,sender,receiver,message\n")
            for time, (number, (sender, receiver, text), is_last) in enumerate(
                islice(interleaved(random.Random(1)), lines)
            ):
                ended += is_last
                if self.is_json:
                    out.write(f'{{"time":{time},"conversation":"c{number}","sender":"{sender}",')
                    out.write(f'"receiver":"{receiver}","message":"{text}"}}\n')
                else:
                    out.write(f"{time},c{number},{sender},{receiver},{text}\n")
        return ended

    def replay(self, track: Track, path: Path, lines: int) -> Costs:
        ended = self.write(path, lines)

        def verify(report: Json) -> None:
            found = (report["verdict"], report["messages"]["all"], report["conversations"]["conforming"])
            expect("the result", found, ("pass", lines, ended))

        return track.plancheck(Task(["replay", path, track.design("auction", PROTOCOL), "--allow-unfinished"], verify))

    def row(self, track: Track) -> Row:
        path, lines = track.stopwatch.scratch / "log", 20_000 if track.tiny else 10_000_000
        small, ours = (self.replay(track, path, size) for size in (lines // 10, lines))
        against = ["-", "-", "-"]
        if self.is_json:
            command = ["sh", "-c", 'exec jq -c . "$0" >/dev/null', path]
            jq = median([track.stopwatch.time(command)[0] for _ in range(track.repeat)])
            against = [tables.seconds(jq), *tables.at_least(jq.seconds / ours.two.seconds, TARGET)]
        path.unlink()
        before = [f"{lines:,}", f"{ours.report['conversations']['conforming']:,}"]
        return Row(before, ours, [*against, *tables.at_most(ours.two.mib / small.two.mib, MEMORY_TARGET)])


def race(track: Track) -> list[Costs]:
    tables.heading(
        "Replaying a log",
        f"Auctions, {OPEN_AT_ONCE:,} open at a time. The growth in memory is from a tenth of the lines.",
        ["log", "lines", "conversations", *OUR_COLUMNS, "`jq -c .`", "ratio", "target", "growth in memory", "target"],
    )
    return tables.rows(track, [Log(is_json=True), Log(is_json=False)], lambda log: log.row(track))
