"""Ratings corrected for harsh and lenient reviewers."""

from typing import Annotated

import msgspec
import numpy as np

from rankstream.methods.calibrated_evidence import Evidence
from rankstream.methods.calibrated_model import Model
from rankstream.methods.calibrated_priors import learn
from rankstream.methods.reviewers import lone_reviews
from rankstream.methods.reviews import Fit, ReviewMethod, Reviews

Prior = Annotated[float, msgspec.Meta(ge=0, le=1e12)]

_Z95 = 1.96


class Calibrated(ReviewMethod, frozen=True, kw_only=True):
    """Score = mean score + quality of the item + offset of the reviewer + noise. The rating is mean + quality.

    A prior counts imaginary reviews that pull each quality, or each offset, toward 0. None learns it from the board.
    """

    item_prior: Prior | None = None
    reviewer_prior: Prior | None = None

    def fit(self, reviews: Reviews) -> Fit:
        model = Model(reviews)
        evidence = Evidence(model)
        alpha, beta = learn(model, evidence, self.item_prior, self.reviewer_prior)
        noise, _, _ = model.solve(alpha, beta, tolerance=1e-12)
        rating = model.mean + model.scale * model.quality
        reach = _Z95 * model.scale * np.sqrt(evidence.variance(alpha, beta, noise))
        # Scores that are all the same say nothing of how far a score can be off.
        fields = {"low": rating - reach, "high": rating + reach} if noise else {}
        warnings = lone_reviews(reviews) + _split_panel(model)
        return Fit(rating, model.scale * model.offset, fields, {"warnings": warnings} if warnings else {})


def _split_panel(model: Model) -> list[str]:
    groups = len(np.unique(model.panel))
    warning = (
        f"The reviewers fall into {groups:,} groups that share no item, so one may be harsher than another unseen."
    )
    return [warning] if groups > 1 else []
