"""What a kind of item knows of an event beside the event itself: the work that it is part of, and how old it is."""

from typing import NamedTuple

from zenify.record.work import Work

TURN_AGE = 6  # a new turn ages what came before as much as this many requests do


class Scene(NamedTuple):
    work: Work
    budget: int
    age: float  # in requests to the model

    def faded(self, worth: float, half_life: float) -> float:
        return worth * half_life / (half_life + self.age)
