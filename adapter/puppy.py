"""The member of puppy.mas. It sits on the word after some treats, and its seed says how many."""

import random

from plancheck_agent import Answer, Setup, Stimuli, serve


def start(setup: Setup) -> dict[str, int]:
    return {"treats_needed": 1 + int(4 * random.Random(setup.seed).random())}


def step(state: dict[str, int], stimuli: Stimuli, choice: int) -> Answer:
    if stimuli.get("Treat") == "beginning":
        state["treats_needed"] = max(0, state["treats_needed"] - 1)
    if state["treats_needed"] > 0:
        return Answer()
    return Answer(actions=["Sit"] if "Word" in stimuli else [], facts=["Trained"])


serve(start, step)
