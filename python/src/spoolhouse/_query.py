"""Which patches a selection is of. Spools and arrays are built on this, and `Selection` on them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from ._asking import Askable, as_declared
from ._calls import Steps
from ._connection import Connection
from ._samples.stored import Access
from ._selectors import selector_values
from ._values import AsOf, names, options, plain
from .results import PatchRecord


@dataclass(frozen=True, repr=False, eq=False)
class Query(Askable):
    _index: Connection
    _narrowing: tuple[tuple[Any, ...], ...] = ()
    _others: tuple[Askable, ...] = ()

    @property
    def _steps(self) -> Steps:
        steps = Steps((*self._index._steps.steps, ("select",), *self._narrowing))
        others = [other._steps.as_argument() for other in self._others]
        return steps.then("also", *others) if others else steps

    def _then(self, *step: Any) -> Self:
        return replace(self, _narrowing=(*self._narrowing, step))

    def select(self, /, *selectors: str | Mapping[str, Any], **by_name: Any) -> Self:
        """Narrows it. Give text as at a shell (`"shot=3..7"`), or values by name.

        A tuple is a range with both ends included, of which None is open. A list is alternatives.
        Text may be a glob, and a compiled regex is searched for.
        """
        given = [
            one if isinstance(one, str) else selector_values(one) for one in (*selectors, by_name)
        ]
        return self._then("select", *given)

    def near(self, latitude: float, longitude: float, radius: Any) -> Self:
        """Keeps the channels within `radius` of a point: metres, or a length such as `"2 km"`."""
        return self._then("near", str(latitude), str(longitude), str(radius))

    def as_of(self, when: AsOf) -> Self:
        """Reads the index as it was at a version, a time or a tag."""
        return self._then("asOf", plain(when))

    def include_invalid(self) -> Self:
        """Also reads the patches of invalid sets."""
        return self._then("includeInvalid")

    def uncorrected(self) -> Self:
        """Reads the files' own values, and the patches that corrections have withdrawn."""
        return self._then("uncorrected")

    def limit(self, patches: int) -> Self:
        """Keeps the first patches, in time order, of those that all the selectors leave."""
        return self._then("limit", plain(patches))

    def max_samples(self, samples: int) -> Self:
        """Keeps each station's finest level that covers the time window in this many samples.

        Where that has no data, or is an outdated product, it keeps a finer one.
        """
        return self._then("maxSamples", plain(samples))

    def in_units(self, units: Any) -> Self:
        """Scales the samples to these units, such as `"nanostrain/s"`, wherever they are read.

        Counts and phase become strain by each patch's own factor. Strain is never turned into its
        rate. The units may be pint's. Records and frames stay as they are.
        """
        return self._then("inUnits", str(units))

    def masking(self, *conditions: str | Iterable[str]) -> Self:
        """Samples are NaN, wherever they are read, where observations of these conditions lie.

        Each is a name or a glob, such as `"qc.**"`. Records and frames stay as they are.
        """
        return self._then("masking", *(name for one in conditions for name in names(one) or ()))

    def also(self, *indexes: Askable) -> Self:
        """Asks the same of other indexes too, as if all were one. A selection adds its own."""
        return replace(self, _others=(*self._others, *indexes))

    def records(self) -> Iterator[PatchRecord]:
        """Streams the patch records, which `append` takes too."""
        for group in Steps().then("recordGroups", self._steps.as_argument()).replies():
            yield from as_declared(list[PatchRecord], group)

    def _plan(self) -> Steps:
        """A `SpoolPlan` of src/api/spool-plan.ts."""
        how = {"access": options(**self._index._access)}
        return Steps().then("spoolPlan", self._steps.as_argument(), how)

    def _pinned(self) -> tuple[Self, Access, dict[str, Any]]:
        """The same of the snapshot that it means now, how to reach its files, and `IndexFacts`."""
        facts = self._plan().then("facts").value()
        return self.as_of(facts["version"]), Access.of(facts), facts
