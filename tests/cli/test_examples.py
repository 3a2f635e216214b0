def test_the_first_program_prints_its_optimum(program):
    assert program("examples/entities_and_relations")().stdout == "spouse, 1.8\n"


def test_the_demo_corrects_each_sentence(program, examples):
    shown = program("examples/demo")(examples / "news.schema.json", examples / "news.jsonl").stdout
    assert shown.count("breaks") == 3
    assert "amortix 0:Person 1:Org  WorksFor(0, 1)" in shown
