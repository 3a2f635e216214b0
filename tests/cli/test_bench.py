import json


def test_the_exact_peers_agree_on_a_generated_stream(program, tmp_path):
    done = program("bench/amortix-bench")("peers", "--limit", 200, "--rounds", 1, "--json", "figures.json")
    assert done.returncode == 0
    (stream,) = json.loads((tmp_path / "figures.json").read_text())["streams"]
    ours, warm, careful, argmax = stream["peers"]
    assert ours["differing"] == warm["differing"] == careful["differing"] == 0
    assert warm["solver_calls"] == 200
    assert careful["solver_calls"] == argmax["differing"] > 0
