"""What `skill` learns about the sport itself, by recursive Gauss-Newton steps on the log loss of its own predictions.

This is the recursive prediction error method. Each quantity of the filter is a *jet*: its value, then its derivative by
each trait. So a prediction knows how each trait would have changed it, through all the matches before.

A jet is stored as a linear function of the traits' shifts, and read back at the shifts of that later time. Without
this a trait that acts only once, such as a newcomer's variance, would never see the effect of a step, and overshoot.
"""

import math

import numpy as np

from rankstream.compiled import Floats, inlined
from rankstream.methods.jets import JET, Jet, add, load, store, total

# The places in a jet. Traits before SLOPE are shifted by adding; the others are positive, and shifted in the logarithm.
(
    VALUE,
    HOME,  # side 0's lead at home
    NUMBERS,  # a team's strength for the square root of its size
    NEWCOMER,  # a newcomer's lead over the active pool
    GROWTH,  # what a player gains with experience
    FADE,  # the share of a recent change that was only form
    FATIGUE,  # a player's lead, for one match, after no rest at all
    SLOPE,  # on the logit of a prediction
    PRIOR,  # a newcomer's variance
    DRIFT,  # the variance that a typical gap between matches adds
    STEP,  # the variance that a match adds
    PULL,  # toward the pool, in a typical gap
    MARGIN,  # the logits that a typical margin stands for
    TRUST,  # the odds of the margin's share in an update, against the result's
    GROUND,  # the variance of a player's own home advantage
    CONTEXT,  # the variance of a player's offset in a context
) = range(JET)

# How far a sport's traits may be from their starting values, as standard deviations of the shifts.
DOUBT = np.array([0, 0.3, 1.5, 0.5, 0.5, 0.3, 0.5, 0.2, 1, 2, 2, 2, 0.3, 1, 1.4, 1.4])

_FORGETTING = 1e-5  # in a match, of the certainty about the traits: a sport changes too
_FURTHEST = 6  # in standard deviations


@inlined
def evaluate(start: Floats, shift: Floats, traits: Floats) -> None:
    for trait in range(JET):
        traits[trait] = start[trait] + shift[trait] if trait < SLOPE else start[trait] * math.exp(shift[trait])


@inlined
def learn(shift: Floats, covariance: Floats, lead: Jet, surprise: float, information: float, scratch: Floats) -> None:
    """An extended Kalman step, given a lead's jet and the slope and curvature of the log likelihood in that lead."""
    store(scratch, 0, lead)
    gain = load(covariance, JET) * scratch[1]
    for trait in range(2, JET):
        gain = gain + load(covariance, trait * JET) * scratch[trait]
    variance = max(total(gain * lead), 0.0)
    # An upset that was thought impossible has no curvature, so its own square limits the step.
    add(shift, 0, gain * (surprise / (1 + max(information, surprise**2) * variance)))
    gain = gain * math.sqrt(information / (1 + information * variance))
    store(scratch, 0, gain)
    for trait in range(1, JET):
        add(covariance, trait * JET, gain * -scratch[trait])


@inlined
def relax(shift: Floats, covariance: Floats, doubt: Floats) -> None:
    for trait in range(JET):
        shift[trait] = min(max(shift[trait], -_FURTHEST * doubt[trait]), _FURTHEST * doubt[trait])
        covariance[trait * (JET + 1)] += _FORGETTING * (doubt[trait] ** 2 - covariance[trait * (JET + 1)])
