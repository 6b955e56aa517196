"""A gate that lets one person through for each coin."""

CAPACITY = 2


class FullError(Exception):
    """The gate cannot hold another coin."""


class LockedError(Exception):
    """Nobody has paid."""


class Turnstile:
    def __init__(self) -> None:
        self._coins = 0

    def coin(self) -> None:
        if self._coins == CAPACITY:
            raise FullError
        self._coins += 1

    def push(self) -> None:
        if self.is_locked:
            raise LockedError
        self._coins -= 1

    @property
    def is_locked(self) -> bool:
        return self._coins == 0
