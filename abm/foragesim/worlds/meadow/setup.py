"""From an insect scenario to a meadow, and from the meadow's records to tables."""

import numpy as np
import pandas as pd

from foragesim.decisions.module import MEMORY
from foragesim.errors import InputError
from foragesim.jit import Table, single
from foragesim.scenario import InsectScenario
from foragesim.scenario.insect import InsectForager
from foragesim.scenario.meadow import Nectar, Predation, Space
from foragesim.worlds.columns import labelled, memory_columns, only, pick
from foragesim.worlds.heap import ENTRY
from foragesim.worlds.logs import EVENTS, Logs, empty_logs
from foragesim.worlds.meadow import state
from foragesim.worlds.meadow.habitat import Habitat, Landscape, landscape
from foragesim.worlds.measures import MEADOW_MEASURES
from foragesim.worlds.setup import Columns, Setup

MAX_MEMORIES = 10**7
SIDES = ("others", "species")  # what a choice rule's left and right arms stand for


class MeadowSetup(Setup):
    """An insect scenario, ready for an engine."""

    block = 2**17

    def __init__(self, scenario: InsectScenario) -> None:
        super().__init__(scenario)
        meadow = scenario.meadow
        self.landscape = landscape(scenario)
        self.species = [name for name in dict.fromkeys(self.landscape.species) if name]
        self.counts = np.array([forager.count for forager in self.foragers])
        self.moves = self._encounters_each() * scenario.population
        try:
            scenario.refuse_endless(self.moves, self.max_samples)
        except InputError as error:
            raise InputError(f"{scenario.name}: {error}") from None
        self.redrawn = meadow.redraw
        self.clock = "time" if scenario.duration else "move"
        learning = any(forager.knowledge == "learning" for forager in self.foragers)
        changing = scenario.interventions or meadow.nectar or meadow.predation or learning
        self.window_edges = self.edges(scenario.bout, bool(changing))
        self.measures = {n: m for n, m in MEADOW_MEASURES.items() if self._meaningful(n)}
        self.series_measures = {n: m for n, m in self.measures.items() if n != "lifetime_intake"}
        self.settings = self._settings()
        self.senses = self._senses()
        self.insects, self.memories = self._insects()
        self.ground = self._ground(self.landscape)

    def world(self, first: int, count: int, logged: int) -> state.Meadow:
        redrawn = self.redrawn and first > 0
        ground = self._ground(landscape(self.scenario, first)) if redrawn else self.ground
        settings, flowers = self.settings[0], len(self.landscape.energy)
        return state.Meadow(
            status=self.status(first, count, logged),
            settings=self.settings.copy(),
            groups=self.senses.copy(),
            **ground,
            stocks=np.empty(flowers * (settings["shared"] or settings["depleting"]), state.STOCK),
            refills=np.empty(flowers * settings["depleting"], ENTRY),
            bout=single(state.BOUT),
            insects=self.insects.copy(),
            modules=self.modules.copy(),
            memories=np.zeros(self.memories, MEMORY),
            tallies=np.zeros(count * self.windows * len(self.groups), state.TALLY),
            logs=empty_logs(state.MOVE),
        )

    def totals(self, tallies: Table) -> Columns:
        tallies = tallies.reshape(-1, self.windows, len(self.groups))
        totals = {name: tallies[name] for name in tallies.dtype.names}
        survivors = self.counts - totals.pop("deaths").cumsum(axis=1)
        foragers = np.broadcast_to(self.counts, survivors.shape)
        return totals | {"survivors": survivors, "foragers": foragers}

    def columns(self, logs: Logs) -> dict[str, Columns]:
        events, moves, memories, paths = logs
        optional = ("benefit", "cost", "drift", "sd") if self.max_samples else ()
        known: Columns = {}
        for group, rule in enumerate(self.rules):
            if rule.kind == "choice":
                own = self.insects["group"][moves["forager"]] == group
                for name, column in memory_columns(memories, SIDES, list(rule.state)).items():
                    known[name] = np.where(own, column, known.get(name, np.nan))
        return {
            "events": {
                **self._who(events),
                **pick(events, "time", "duration"),
                "event": labelled(events["event"], EVENTS),
                "flower": only(events["place"], events["place"] >= 0),
                **pick(events, "gain"),
            },
            "moves": {
                **self._who(moves),
                **pick(moves, "time", "search_time", "flower"),
                **self._species(moves["species"]),
                **pick(moves, "energy", "handling_time", "expected_energy", "expected_time"),
                **({} if self.scenario.meadow.nectar else pick(moves, "best_rate")),
                "outcome": labelled(moves["outcome"], state.OUTCOMES),
                "accepted": moves["outcome"] == state.ACCEPTED,
                **pick(moves, "p_accept", "noise", "samples", *optional),
                **known,
            },
            "paths": self._who(paths) | pick(paths, "sample", "benefit", "cost"),
        }

    def flower_table(self, replicate: int = 0) -> pd.DataFrame:
        """Every flower of a replicate, with its abundance at the start."""
        land = landscape(self.scenario, replicate) if replicate else self.landscape
        return pd.DataFrame(
            {
                "flower": np.arange(len(land.energy)),
                **self._species(self._species_codes(land)),
                "energy": land.energy,
                "handling_time": land.handling_time,
                "abundance": land.abundance[0],
                "x": land.points[:, 0],
                "y": land.points[:, 1],
            }
        )

    def _who(self, rows: Table) -> Columns:
        forager = rows["forager"]
        columns = pick(rows, "replicate") | {"forager": only(forager, forager >= 0)}
        if self.scenario.groups:
            group = np.where(forager >= 0, self.insects["group"][forager], -1)
            columns["group"] = labelled(group, self.groups)
        return columns | pick(rows, "move")

    def _species(self, codes: np.ndarray) -> Columns:
        return {"species": labelled(codes, self.species)} if self.species else {}

    def _species_codes(self, land: Landscape) -> np.ndarray:
        if not self.species:
            return np.full(len(land.species), -1)
        return pd.Index(self.species).get_indexer(land.species)

    def _encounters_each(self) -> float:
        """How many flowers one insect meets; in a timed bout, a generous estimate."""
        scenario = self.scenario
        if not scenario.duration:
            return scenario.bout
        land = self.landscape
        quickest = min(h.search_time for h in land.habitats if land.abundance[h.stand].any())
        quickest += min(map(self._least_stay, self.foragers)) * (scenario.population == 1)
        if not quickest:
            raise InputError(
                f"{scenario.name}: with no search time, an insect that rejects flowers could go "
                "on for ever. Raise search_time, or use encounters instead of duration."
            )
        return scenario.duration / quickest + 1

    def _least_stay(self, forager: InsectForager) -> float:
        """A floor on the mean time that a lone insect spends at a flower."""
        if forager.rule == "accept_all":
            return self.landscape.handling_time.min() / 2
        return forager.sample_time * (forager.decision.evidence == "sampled")

    def _meaningful(self, measure: str) -> bool:
        """The optimal diet is that of a lone insect among flowers that never run dry."""
        meadow, shared = self.scenario.meadow, self.scenario.population > 1
        land, has_diet = self.landscape, not (meadow.nectar or shared)
        pays = all(h.best_rate > 0 for h in land.habitats if land.abundance[h.stand].any())
        return {
            "efficiency": has_diet and pays,
            "false_positive": has_diet,
            "false_negative": has_diet,
            "search_time": bool(meadow.space),
            "occupied": shared,
            "standing_crop": bool(meadow.nectar),
            "survival": bool(meadow.predation),
            "lifetime_intake": bool(meadow.predation),
        }.get(measure, True)

    def _settings(self) -> Table:
        scenario, meadow = self.scenario, self.scenario.meadow
        nectar, space = meadow.nectar or Nectar(), meadow.space or Space()
        return single(
            state.SETTINGS,
            encounters=np.inf if scenario.duration else scenario.bout,
            duration=scenario.duration or np.inf,
            by_time=scenario.by_time,
            search_cost=meadow.search_cost,
            hazard=[hazard for _, hazard in meadow.predation or Predation()],
            shared=scenario.population > 1,
            depleting=bool(meadow.nectar),
            refill_rate=nectar.refill_rate,
            capped=nectar.capped,
            spatial=bool(meadow.space),
            speed=space.speed,
            neighbours=space.neighbours,
            recent=space.recent,
            species=len(self.species),
            windows=self.windows,
            window_width=self.window_edges[1],
        )

    def _senses(self) -> Table:
        """Each group's traits in each phase."""
        changes = self.scenario.schedule()
        groups = np.zeros((len(changes) + 1, len(self.foragers)), state.GROUP)
        for number, f in enumerate(self.foragers):
            habits = state.KNOWLEDGE.index(f.knowledge), f.learning_rate
            senses = f.noise_model == "additive", f.noise, f.energy_noise, f.handling_noise
            groups[:, number] = *habits, f.sample_time, f.max_samples, *senses
        for number, change in enumerate(changes, start=1):
            for key in change.changes.keys() & {"noise", "energy_noise", "handling_noise"}:
                groups[key][number:] = change.changes[key]
        return groups

    def _insects(self) -> tuple[Table, int]:
        """The insects, and how many rows of memory they need."""
        insects = np.zeros(self.scenario.population, state.INSECT)
        insects["group"] = np.repeat(np.arange(len(self.counts)), self.counts)
        chooses = np.array([rule.kind == "choice" for rule in self.rules])
        rows = chooses[insects["group"]] * len(self.species)
        insects["memory"] = rows.cumsum() - rows
        if chooses.any() and not all(self.landscape.species):
            raise InputError(f"{self.scenario.name}: a flower has no species. Name every one.")
        if rows.sum() > MAX_MEMORIES:
            raise InputError(
                f"{self.scenario.name}: foragers with a choice rule × species is over the limit "
                f"of {MAX_MEMORIES:,}. Use fewer of either."
            )
        return insects, int(rows.sum())

    def _ground(self, land: Landscape) -> dict[str, Table]:
        """The parts of a meadow that no step changes."""
        phases = np.zeros(len(land.habitats), state.PHASE)
        phases["until"] = [*(change.at for change in self.scenario.schedule()), np.inf]
        for name in Habitat._fields:
            phases[name] = [getattr(habitat, name) for habitat in land.habitats]
        phases["empty"] = land.abundance.sum(axis=1)[phases["stand"]] == 0
        size = len(land.energy)
        flowers = np.zeros(size, state.FLOWER)
        flowers["energy"], flowers["handling_time"] = land.energy, land.handling_time
        flowers["x"], flowers["y"] = land.points.T
        flowers["species"] = self._species_codes(land)
        odds = np.zeros(land.abundance.shape, state.ODDS)
        for row, shares in zip(odds, land.abundance, strict=True):
            cumulative = shares.cumsum()
            row["share"], row["cumulative"] = shares, cumulative / (cumulative[-1] or 1)
            # Rounding must not decide between equal flowers, or half the draws would take two.
            floors = (np.arange(size) + 1e-9) / size
            row["guide"] = np.searchsorted(row["cumulative"], floors, side="right")
        return {"phases": phases, "flowers": flowers, "odds": odds, "neighbours": land.neighbours}
