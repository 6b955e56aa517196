"""Waters the dry zones of a site, one at a time, within a budget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

CRITICAL_PERCENT = 50
GALLONS_PER_MINUTE = 50
TRIES = 3


class SensorError(Exception):
    """The sensor gave no reading."""


class ValveError(Exception):
    """The valve did not move."""


class LogbookError(Exception):
    """The entry could not be written."""


class Sensor(Protocol):
    def read(self) -> int: ...


class Valve(Protocol):
    def open(self) -> None: ...
    def close(self) -> None: ...


class Logbook(Protocol):
    def sensor_failed(self, zone: int) -> None: ...
    def valve_failed(self, zone: int, number: int) -> None: ...


class Operator(Protocol):
    def alert(self) -> None: ...


@dataclass
class Zone:
    id: int
    sensor: Sensor
    working_valves: dict[int, Valve]
    sensor_failed: bool = False
    gallons_left: int = 0


class Controller:
    def __init__(
        self,
        sensors: Mapping[int, Sensor],
        valves: Mapping[int, Mapping[int, Valve]],
        logbook: Logbook,
        operator: Operator,
        budget: int,
    ) -> None:
        self._zones = [Zone(id, sensor, dict(valves[id])) for id, sensor in sensors.items()]
        self._logbook = logbook
        self._operator = operator
        self._budget = budget
        self._dry: list[Zone] = []
        self._waiting: list[Zone] = []
        self._watering: Zone | None = None

    def start_cycle(self) -> None:
        working = [zone for zone in self._zones if not zone.sensor_failed]
        self._dry = [zone for zone in working if self._is_dry(zone)]
        self._waiting = list(self._dry)
        self._water_next()

    def minute(self) -> None:
        zone = self._watering
        if zone is None:
            return
        zone.gallons_left -= GALLONS_PER_MINUTE * len(zone.working_valves)
        if not self._is_dry(zone) or zone.gallons_left <= 0:
            self._move_valves(zone, lambda valve: valve.close())
            self._water_next()

    def _water_next(self) -> None:
        self._watering = None
        while self._waiting and self._watering is None:
            zone = self._waiting.pop(0)
            self._move_valves(zone, lambda valve: valve.open())
            if zone.working_valves:
                zone.gallons_left = self._allocation(zone)
                self._watering = zone

    def _allocation(self, zone: Zone) -> int:
        valves = sum(len(other.working_valves) for other in self._dry)
        return self._budget * len(zone.working_valves) // valves

    def _is_dry(self, zone: Zone) -> bool:
        for _ in range(TRIES):
            try:
                return zone.sensor.read() < CRITICAL_PERCENT
            except SensorError:
                continue
        zone.sensor_failed = True
        self._log(self._logbook.sensor_failed, zone.id)
        return False

    def _move_valves(self, zone: Zone, move: Callable[[Valve], None]) -> None:
        for number, valve in list(zone.working_valves.items()):
            for _ in range(TRIES):
                try:
                    move(valve)
                    break
                except ValveError:
                    continue
            else:
                del zone.working_valves[number]
                self._log(self._logbook.valve_failed, zone.id, number)

    def _log(self, write: Callable[..., None], *details: int) -> None:
        try:
            write(*details)
        except LogbookError:
            self._operator.alert()
