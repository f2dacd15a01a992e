import json
import re
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from rankstream.api.application import ROUTES
from testbed.server import Server

DEPLOY = Path(__file__).parents[2] / "deploy"
RULES = [rule for group in yaml.safe_load((DEPLOY / "alerts.yml").read_text())["groups"] for rule in group["rules"]]
PANELS = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
QUERIES = {rule["alert"]: rule["expr"] for rule in RULES} | {
    f"{panel['title']} {target['refId']}": target["expr"] for panel in PANELS for target in panel["targets"]
}
ADDED_BY_PROMETHEUS = {"up", "job", "instance", "namespace"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Each metric's labels."""
    with Server(tmp_path_factory.mktemp("metrics")) as server:
        server.ready().api.get("boards")
        families = text_string_to_metric_families(server.api.ask("/metrics").body.decode())
        return {sample.name: set(sample.labels) for family in families for sample in family.samples}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_query_names_only_metrics_labels_and_routes_that_are_served(served, query):
    without_values = re.sub(r'"[^"]*"|\[[^]]*\]', "", query)
    names = set(re.findall(r"\b[a-z_]+\b(?! ?\()", without_values)) - {"sum", "and"}
    assert names
    labels = set().union(*(served.get(name, ()) for name in names))
    assert names <= served.keys() | labels | ADDED_BY_PROMETHEUS

    routes = {route for listed in re.findall(r'route[!=~]+"([^"]*)"', query) for route in listed.split("|")}
    assert routes <= {route.handler.__name__ for route in ROUTES}
