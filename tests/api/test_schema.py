import subprocess
import sys

from testbed.server import Server
from tests.behaviour.events import pair, win

# Random names would nearly all end in 404, before the code that answers.
SETTINGS = """
[dictionaries]
boards.values = ["matches", "reviews", "scores", "ballots"]
ids.values = ["a", "b"]

[parameters]
"path.board" = {dictionary = "boards", probability = 0.8}
"path.id" = {dictionary = "ids", probability = 0.8}
"query.a" = {dictionary = "ids", probability = 0.8}
"query.b" = {dictionary = "ids", probability = 0.8}
"query.wait" = 0
"""


def test_schemathesis_finds_no_5xx_and_no_answer_that_strays_from_the_document(tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    with Server(tmp_path) as server:
        events = [win("a", "b", "a"), pair("a", ("a", "a", 1), ("b", "b", 2)), {"entry": "a", "value": 1}]
        server.ready().api.post([*events, {"voter": "v", "ranking": ["a", "b"]}])
        options = {
            "checks": "not_a_server_error,content_type_conformance,response_schema_conformance",
            "phases": "fuzzing",
            "max-examples": 25,
            "seed": 1,
            "suppress-health-check": "all",
            "exclude-operation-id": "live",  # it never ends
        }
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.api.url}/openapi.json"]
        command += [f"--{name}={value}" for name, value in options.items()]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr + server.tail()
        assert server.api.metrics()['rankstream_http_answers_total{route="around",status="200"}'] > 0
