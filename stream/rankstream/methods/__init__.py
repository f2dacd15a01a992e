"""The mathematics: arrays in, arrays out. A method is a frozen struct whose fields are its settings."""

from rankstream.methods.calibrated import Calibrated
from rankstream.methods.elo import Elo
from rankstream.methods.matches import MatchMethod
from rankstream.methods.mean import Mean
from rankstream.methods.reviews import ReviewMethod
from rankstream.methods.zscore import ZScore

Method = MatchMethod | ReviewMethod

# For each kind of board, with its default first.
METHODS: dict[str, dict[str, type[Method]]] = {
    "matches": {"elo": Elo},
    "reviews": {"calibrated": Calibrated, "mean": Mean, "zscore": ZScore},
}
