import pytest


@pytest.mark.parametrize("name", ["agreement", "entities_and_relations", "learning", "own_oracle", "semantic_roles"])
def test_an_example_prints_what_its_comment_says(program, examples, name):
    lines = (examples / f"{name}.cpp").read_text().splitlines(keepends=True)
    promised = "".join(line.removeprefix("//> ") for line in lines if line.startswith("//> "))
    assert promised
    assert program(f"examples/{name}")().stdout == promised


def test_the_demo_corrects_each_sentence(program, examples):
    shown = program("examples/demo")(examples / "news.schema.json", examples / "news.jsonl").stdout
    assert shown.count("breaks") == 3
    assert "amortix 0:Person 1:Org  WorksFor(0, 1)" in shown
