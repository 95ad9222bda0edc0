"""The [meadow] table: flowers, and the options that make their world an ecology."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from foragesim.errors import InputError
from foragesim.scenario.flower_table import MAX_FLOWERS, FlowerTable
from foragesim.scenario.schema import Amount, Positive, Real, Section, Whole

MAX_RECENT = 16
PAPER_RANGES = {"energy": (10.0, 2000.0), "handling_time": (10.0, 200.0)}


def _as_pair(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) != 2:
        raise InputError(f"is {value!r:.60}, but must be one number or [low, high].")
    return value if isinstance(value, list | tuple) else (value, value)


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise InputError(f"is {list(pair)}, but a range is [low, high]. Swap the two.")
    return pair


def _count_or_table(value: Any) -> int | FlowerTable:
    if isinstance(value, FlowerTable):
        return value
    if type(value) in (int, float) and 1 <= value <= MAX_FLOWERS and value == int(value):
        return int(value)
    raise InputError(f"is {value!r:.60}, but must be a file or a count from 1 to {MAX_FLOWERS:,}.")


EnergyRange = Annotated[tuple[Real, Real], BeforeValidator(_as_pair), AfterValidator(_rising)]
TimeRange = Annotated[tuple[Positive, Positive], BeforeValidator(_as_pair), AfterValidator(_rising)]
Flowers = Annotated[Any, PlainValidator(_count_or_table)]


class Species(Section):
    """[meadow.species.NAME]: how common a species is, and its means and spreads."""

    energy: Amount
    handling_time: Positive
    energy_sd: Amount = 0.0
    handling_time_sd: Amount = 0.0
    abundance: Amount | None = None
    encounter_rate: Amount | None = None

    @property
    def weight(self) -> float:
        return next(w for w in (self.encounter_rate, self.abundance, 1.0) if w is not None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.abundance is not None and self.encounter_rate is not None:
            raise InputError("has both abundance and encounter_rate. Keep one.")
        for key in ("energy", "handling_time"):
            if getattr(self, f"{key}_sd") > 10 * getattr(self, key):
                raise InputError(f"{key}_sd is over ten times {key}. Use a smaller spread.")
        return self


class Community(Section):
    """Flowers drawn from ranges, drawn by species, or read from a table."""

    flowers: Flowers | None = None
    energy: EnergyRange | None = None
    handling_time: TimeRange | None = None
    species: Annotated[dict[str, Species], Field(min_length=1, max_length=10_000)] | None = None

    @property
    def table(self) -> FlowerTable | None:
        return self.flowers if isinstance(self.flowers, FlowerTable) else None

    @property
    def size(self) -> int:
        return len(self.table) if self.table else self.flowers or max(100, len(self.species or ()))

    @property
    def species_names(self) -> list[str]:
        column = self.table.columns.get("species", ()) if self.table else ()
        return list(dict.fromkeys(self.species or column))

    @property
    def encounter_rate(self) -> float | None:
        """Σλ, if the species are given by their encounter rates."""
        rates = [species.encounter_rate for species in (self.species or {}).values()]
        return None if not rates or None in rates else sum(filter(None, rates))

    def changed(self, change: "Community") -> "Community":
        """This community after an intervention: a table or species replace it, ranges edit it."""
        new = {key: getattr(change, key) for key in Community.model_fields}
        if change.species and not self.table:
            new["flowers"] = change.flowers or self.flowers
        elif not change.species and not change.table:
            new = {key: getattr(self, key) if v is None else v for key, v in new.items()}
        return Community(**new)

    def check_complete(self) -> None:
        """Raise an error unless the keys describe one whole community."""
        if self.species:
            for key in ("energy", "handling_time", "table"):
                if getattr(self, key):
                    given = "a flower table" if key == "table" else key
                    raise InputError(f"has both species and {given}. Keep one.")
            if len({species.encounter_rate is None for species in self.species.values()}) > 1:
                raise InputError("has encounter_rate for only some species. Give it for all.")
            if sum(species.weight for species in self.species.values()) < 1e-12:
                raise InputError("has no flowers, as every species is absent. Raise one.")
            if self.size < len(self.species):
                raise InputError("has fewer flowers than species. Raise flowers.")
        for key in ("energy", "handling_time"):
            if self.table and key not in self.table.columns and not getattr(self, key):
                raise InputError(
                    f"needs {key}, as {self.table.source} has no such column. Set {key} to a "
                    f'number or [low, high], or name the column: columns = {{ {key} = "..." }}.'
                )


class Nectar(Section):
    """[meadow.nectar]: handling empties a flower, which then refills."""

    refill_rate: Amount = 0.0
    capped: bool = True


class Space(Section):
    """[meadow.space]: the insect flies between neighbouring flowers."""

    pattern: Literal["scattered", "clumped"] = "scattered"
    density: Positive = 1.0
    speed: Positive = 0.01
    neighbours: Annotated[Whole, Field(ge=1, le=12)] = 6  # one draw picks among these
    recent: Annotated[Whole, Field(ge=0, le=MAX_RECENT)] = 4
    clumps: Annotated[Whole, Field(ge=1, le=MAX_FLOWERS)] = 8
    clump_spread: Annotated[Real, Field(ge=1e-4, le=1)] = 0.05


class Predation(Section):
    """[meadow.predation]: deaths per unit of time in each activity."""

    search: Amount = 0.0
    assess: Amount = 0.0
    handle: Amount = 0.0


class Meadow(Community):
    """[meadow]: the flowers and the search for them."""

    search_time: Amount | None = None
    search_cost: Amount = 0.002
    redraw: bool = False
    nectar: Nectar | None = None
    space: Space | None = None
    predation: Predation | None = None

    @model_validator(mode="after")
    def _one_search_time(self) -> Self:
        self.check_complete()
        sources = {
            "search_time": self.search_time,
            "encounter rates": self.encounter_rate,
            "space": self.space,
        }
        if len(given := [name for name, value in sources.items() if value is not None]) > 1:
            raise InputError(f"has {' and '.join(given)}, which each set search time. Keep one.")
        return self

    @property
    def mean_search_time(self) -> float:
        """The paper's s, unless the meadow is spatial."""
        if self.encounter_rate:
            return 1 / self.encounter_rate
        return 100.0 if self.search_time is None else self.search_time

    def implied(self) -> dict[str, Any]:
        values: dict[str, Any] = {"flowers": self.table or self.size}
        if not self.table and not self.species:
            values |= {key: getattr(self, key) or span for key, span in PAPER_RANGES.items()}
        if not self.space and not self.encounter_rate:
            values["search_time"] = self.mean_search_time
        return values
