"""Settings: a file, then variables, then flags."""

from rankstream.settings.loading import load, parse, value
from rankstream.settings.model import BoardSettings, Http, Kafka, Settings, seconds

__all__ = ["BoardSettings", "Http", "Kafka", "Settings", "load", "parse", "seconds", "value"]
