"""Ratings corrected for harsh and lenient reviewers."""

from typing import Annotated

import msgspec

from rankstream.methods.calibrated_model import Model
from rankstream.methods.calibrated_priors import learn
from rankstream.methods.reviews import Fit, ReviewMethod, Reviews

Prior = Annotated[float, msgspec.Meta(ge=0, le=1e12)]


class Calibrated(ReviewMethod, frozen=True, kw_only=True):
    """Score = mean score + quality of the item + offset of the reviewer + noise. The rating is mean + quality.

    A prior counts imaginary reviews that pull each quality, or each offset, toward 0. None learns it from the board.
    """

    item_prior: Prior | None = None
    reviewer_prior: Prior | None = None

    def fit(self, reviews: Reviews) -> Fit:
        model = Model(reviews)
        return model.fit(*learn(model, self.item_prior, self.reviewer_prior))
