"""Makes a Python function a member of a plancheck environment. See docs/purposes.md.

It needs only the standard library, so copy it beside the agent.
"""

import json
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

State = TypeVar("State")

# The stage of each stimulus that is not absent.
Stimuli = Mapping[str, Literal["beginning", "stable", "ending"]]


@dataclass(frozen=True)
class Setup:
    """What the environment says of this member."""

    member: str
    senses: list[str]
    does: list[str]
    seed: int


@dataclass(frozen=True)
class Answer:
    """The actions that are now on, and the facts that now hold. The step is tried with each choice below `choices`."""

    actions: Collection[str] = ()
    facts: Collection[str] = ()
    choices: int = 1

    def __post_init__(self) -> None:
        # A string is a collection of strings too, and its letters would pass for facts that no purpose asks for.
        if isinstance(self.actions, str) or isinstance(self.facts, str):
            raise TypeError("`actions` and `facts` are lists of names, even where there is one")


def serve(
    start: Callable[[Setup], State], step: Callable[[State, Stimuli, int], Answer], *, snapshot: bool = True
) -> None:
    """Answers plancheck's requests until its input ends.

    `start` makes the agent's state. `step` gets that state, the stimuli and a choice, and changes the state in place.
    With `snapshot` the state must be a dict or a list that JSON gives back unchanged. Without, it may be any object.
    What the agent prints goes to standard error.
    """
    replies = sys.stdout
    state: Any = None

    def reply_to(request: dict[str, Any]) -> dict[str, Any]:
        nonlocal state
        match request["op"]:
            case "init":
                state = start(Setup(request["member"], request["senses"], request["does"], request["seed"]))
                return {"snapshot": snapshot}
            case "step":
                answer = step(state, request["stimuli"], request["choice"])
                return {"actions": sorted(answer.actions), "facts": sorted(answer.facts), "choices": answer.choices}
            case "save":
                if json.loads(json.dumps(state, allow_nan=False)) != state:
                    raise TypeError(f"JSON would change this state, so it needs `snapshot=False`: {state!r}")
                return {"state": state}
            case "restore":
                state = request["state"]
                return {}
            case other:
                raise ValueError(f"unexpected request: {other}")

    with redirect_stdout(sys.stderr):
        for line in sys.stdin.buffer:
            print(json.dumps(reply_to(json.loads(line))), file=replies, flush=True)
