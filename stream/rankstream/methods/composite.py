"""One score from many features."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from rankstream.compiled import Bools, Floats, Ints
from rankstream.methods.composite_weights import leading_factors, regress
from rankstream.methods.families import Fit, Fitted, Points
from rankstream.methods.formulas import Formula
from rankstream.methods.normalising import Normalisation, normalised
from rankstream.methods.scores import Features
from rankstream.methods.ties import tied

_FEW = msgspec.Meta(max_length=100)
_DAY = 86400


class Composite(Fitted, frozen=True, kw_only=True):
    """Skiena, "The Data Science Design Manual", 4.1 to 4.3 and 4.7: Σ coefficient · normalised feature.

    The rating is one `formula`, or the coefficients are given, fitted to `gold`, taken from `factors`, or all 1.
    """

    formula: str | None = None
    coefficients: dict[str, Points] = {}
    gold: str | None = None
    factors: Annotated[int, msgspec.Meta(ge=1)] | None = None
    inputs: tuple[str, ...] = ()
    derived: Annotated[dict[str, str], _FEW] = {}
    normalise: Normalisation | dict[str, Normalisation] | None = None
    missing: Literal["mean", "worst"] = "mean"
    tie_breakers: Annotated[tuple[str, ...], _FEW] = ()
    half_life_days: Annotated[float, msgspec.Meta(ge=1e-9, le=1e15)] | None = None
    order: Literal["descending", "ascending"] = "descending"

    def __post_init__(self) -> None:
        for rivals in ("formula", "coefficients", "gold", "factors"), ("formula", "coefficients", "inputs"):
            if len(given := [name for name in rivals if getattr(self, name)]) > 1:
                raise ValueError(f"only one of {' and '.join(given)} can be set")
        if self.gold in self.inputs:
            raise ValueError(f"inputs holds {self.gold}, which is the gold standard")
        _read_by(*self._formulas.values(), *self.tie_breakers)

    @property
    def ascending(self) -> bool:
        return self.order == "ascending"

    def fit(self, events: Features) -> Fit:
        entries, features = len(events.age), dict(events.values)
        for name, text in self._formulas.items():
            features[name] = Formula(text)(features, entries)
        nothing, terms = np.full(entries, np.nan), self._terms(features)
        table = np.empty((entries, len(terms)), order="F")
        for name, column in zip(terms, table.T, strict=True):
            column[:] = normalised(features.get(name, nothing), self._normalisation(name, len(terms)))
        absent = np.isnan(table)
        gaps = absent.sum(axis=1)
        table = np.where(absent, np.nansum(table, axis=0) / np.maximum((~absent).sum(axis=0), 1), table)

        gold = features.get(self.gold, nothing) if self.gold else nothing
        weights, facts = self._weigh(terms, table, gold, gaps > 0)
        # An entry of which nothing is known is not an average one.
        blank = gaps == len(terms)
        shares = table * weights
        shares = np.where(absent & (blank[:, None] | (self.missing == "worst")), self._worst(shares), shares)
        score = shares.sum(axis=1) + facts.get("intercept", 0.0)
        fields = {f"shares.{name}": share for name, share in zip(terms, shares.T, strict=True)}
        if self.half_life_days:
            # Toward 0, unless that would lift a stale entry: then toward the worst score.
            floor = score.max() if self.ascending else min(score.min(), 0.0)
            decayed = floor + (score - floor) * np.exp2(-events.age / _DAY / self.half_life_days)
            fields["decay"], score = decayed - score, decayed
        if absent.any():
            fields["missing"] = gaps
        if warnings := self._warnings(terms, features, gold):
            facts["warnings"] = warnings
        rating = tied(score, 2e-15 * (len(terms) > 1) * np.abs(shares).sum(axis=1))
        return Fit(rating, fields, facts, key=self._key(rating, blank, features))

    @property
    def _formulas(self) -> dict[str, str]:
        return self.derived | ({} if self.formula is None else {"formula": self.formula})

    def _terms(self, features: dict[str, Floats]) -> list[str]:
        """Those that the settings name, or else every feature that has no other job."""
        named = ["formula"] if self.formula else self.coefficients or self.inputs
        busy = _read_by(*self.tie_breakers) | {self.gold}
        for name, text in self.derived.items():
            busy |= _read_by(text) - {name}
        return sorted(set(named or features.keys() - busy))

    def _normalisation(self, name: str, terms: int) -> Normalisation:
        usual: Normalisation = "none" if terms == 1 or self.gold else "zscore"
        return self.normalise.get(name, usual) if isinstance(self.normalise, dict) else self.normalise or usual

    def _weigh(self, terms: list[str], table: Floats, gold: Floats, patchy: Bools) -> tuple[Floats, dict[str, Any]]:
        weights, facts = np.array([self.coefficients.get(name, 1.0) for name in terms], np.float64), {}
        if terms and (known := ~np.isnan(gold)).any():
            # Values that were filled in would blur the fit, so it does without them if it can.
            rows = known & ~patchy if (known & ~patchy).sum() > len(terms) else known
            weights, facts["intercept"], facts["explained"] = regress(table[rows], gold[rows])
        elif terms and self.factors:
            weights, facts["explained"] = leading_factors(table, self.factors)
        return weights, {"coefficients": dict(zip(terms, weights.tolist(), strict=True)), **facts}

    def _worst(self, shares: Floats) -> Floats:
        return shares.max(axis=0) if self.ascending else shares.min(axis=0)

    def _warnings(self, terms: list[str], features: dict[str, Floats], gold: Floats) -> list[str]:
        wanted = _read_by(*self._formulas.values(), *self.tie_breakers).union(
            terms, self.normalise if isinstance(self.normalise, dict) else ()
        )
        warnings = [f"No entry has the feature {name!r}." for name in sorted(wanted - features.keys())]
        if self.gold and (known := (~np.isnan(gold)).sum()) <= len(terms):
            warnings.append(f"Too few entries have {self.gold!r} to fit the coefficients: {known} of {len(terms) + 1}.")
        return warnings

    def _key(self, rating: Floats, blank: Bools, features: dict[str, Floats]) -> Ints | None:
        if not self.tie_breakers and not blank.any():
            return None
        breakers = (np.nan_to_num(-Formula(text)(features, len(rating)), nan=np.inf) for text in self.tie_breakers)
        keys = np.stack([rating if self.ascending else -rating, blank, *breakers])
        order, key = np.lexsort(keys[::-1]), np.zeros(len(rating), np.int64)
        key[order[1:]] = (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0).cumsum()
        return key


def _read_by(*formulas: str) -> set[str]:
    return {name for text in formulas for name in Formula(text).names}
