import gzip
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent.parent / "fixtures"
TASKS = [("news", "news.corpus.json"), ("roles", "animals.conllu"), ("upos", "animals.conllu")]
TOTALS = {
    "news": 20.813423836,
    "roles": 9.0978070837,
    "upos": 11.3455627465,
}  # as predicted when the fixtures were saved
OVER_GLPK = ["--split", "whole", "--oracle", "glpk", "--reuse", "none"]


def train(amortix, schema, *arguments):
    done = amortix("train", "--schema", schema, *arguments, "-o", "model", "--stats", "stats.json")
    assert done.returncode == 0, done.stderr
    return json.loads((amortix.folder / "stats.json").read_text()), done.stderr


def scores(amortix, schema, gold):
    assert amortix("predict", "--weights", "model", gold, "-o", "predicted").returncode == 0
    report = json.loads(amortix("evaluate", "--schema", schema, gold, "predicted", "--json").stdout)
    return {kind: figures["micro"]["f1"] for kind, figures in report.items()}


def without_labels(task, text):
    if task == "news":
        return re.sub(r'"type": "\w+", |, "relations": \[.*\](?=})', "", text)
    rows = [line.split("\t") for line in text.split("\n")]
    blank = (lambda row: row[:11]) if task == "roles" else (lambda row: [*row[:3], "_", *row[4:]])
    return "\n".join("\t".join(blank(row) if len(row) > 1 else row) for row in rows)


@pytest.mark.parametrize(("task", "corpus"), TASKS)
def test_prediction_restores_the_labels_that_were_learnt(amortix, examples, task, corpus):
    train(amortix, examples / f"{task}.schema.json", examples / corpus, "-C", 10)
    text = (examples / corpus).read_text()
    assert without_labels(task, text) != text
    predicted = amortix("predict", "--weights", "model", "-", stdin=without_labels(task, text)).stdout
    assert json.loads(predicted) == json.loads(text) if task == "news" else predicted == text


@pytest.mark.parametrize(("task", "corpus"), TASKS)
def test_prediction_keeps_every_other_byte(amortix, examples, task, corpus):
    train(amortix, examples / f"{task}.schema.json", examples / corpus, "-C", 10)
    text = (examples / corpus).read_text().replace('{"tokens"', '{"big": 1e2,  "é": [null], "tokens"')
    text = "\ufeff" + text.replace("1\tDogs", "1-2\tx" + "\t_" * 8 + "\n1\tDogs").replace("\n", "\r\n")
    assert amortix("predict", "--weights", "model", "-", stdin=gzip.compress(text.encode())).stdout == text


@pytest.mark.parametrize(("task", "corpus"), TASKS)
def test_the_perceptron_learns_each_task(amortix, examples, task, corpus):
    schema = examples / f"{task}.schema.json"
    assert train(amortix, schema, examples / corpus, "--learner", "perceptron")[0]["converged"]
    assert min(scores(amortix, schema, examples / corpus).values()) > 90  # its mean keeps no margin


def test_the_score_stream_solves_to_the_same_labels(amortix, examples):
    train(amortix, examples / "upos.schema.json", examples / "animals.conllu", "--passes", 1, "-C", 1e-3)
    text = amortix("predict", "--weights", "model", examples / "animals.conllu", "--stream", "s").stdout
    answers = amortix.answers("solve", "--schema", "s.schema.json", "s.jsonl")
    assert [tag for answer in answers for tag in answer["tags"]] == re.findall(r"^\d+\t\S+\t\S+\t(\S+)", text, re.M)


def test_training_repeats_under_a_seed(amortix, examples, tmp_path):
    def weights(seed):
        train(amortix, examples / "news.schema.json", examples / "news.corpus.json", "--seed", seed)
        return (tmp_path / "model").read_bytes()

    assert weights(1) == weights(1) != weights(2)


@pytest.mark.parametrize(("task", "corpus"), TASKS)
def test_weights_of_format_1_give_the_scores_that_they_gave(amortix, examples, tmp_path, task, corpus):
    done = amortix("predict", "--weights", FIXTURES / f"format-1-{task}.weights", examples / corpus, "--stream", "s")
    assert done.stdout == (examples / corpus).read_text()
    total = sum(answer["score"] for answer in amortix.answers("solve", "--schema", "s.schema.json", "s.jsonl"))
    assert total == pytest.approx(TOTALS[task], rel=1e-9)


def test_training_that_is_cut_short_names_the_cause(amortix, examples):
    arguments = [examples / "news.schema.json", examples / "news.corpus.json"]
    assert "raise --time-limit" in train(amortix, *arguments, "--time-limit", 0, "--passes", 3)[1]
    figures, messages = train(amortix, *arguments, "--passes", 1)
    assert "raise --passes" in messages
    assert figures["dual"] > 0


def test_damaged_weights_are_refused(amortix, examples, tmp_path):
    (tmp_path / "cut").write_bytes((FIXTURES / "format-1-news.weights").read_bytes()[:-9])
    assert "cut: the weights file is damaged" in amortix.refusal("predict", "--weights", "cut", "-")
    assert "not an amortix weights" in amortix.refusal("predict", "--weights", FIXTURES / "format-1.cache", "-")


def test_evaluation_counts_as_worked_by_hand(amortix, examples, tmp_path):
    sentences = json.loads((examples / "news.corpus.json").read_text())
    sentences[0]["entities"][1]["type"] = "Place"
    sentences[1]["relations"] = []
    (tmp_path / "p.json").write_text(json.dumps(sentences))
    arguments = ["evaluate", "--schema", examples / "news.schema.json", examples / "news.corpus.json", "p.json"]
    report = json.loads(amortix(*arguments, "--json").stdout)
    counts = {kind: [part["micro"][key] for key in ("right", "predicted", "gold")] for kind, part in report.items()}
    assert counts == {"entities": [13, 14, 14], "relations": [5, 5, 6], "strict_relations": [3, 5, 6]}
    assert re.search(r'"Org" +100.00 +66.67 +80.00 +3 +2', amortix(*arguments).stdout)
    (tmp_path / "p.json").write_text(json.dumps(sentences[1:]))
    assert "sentence 1: the text is not that of" in amortix.refusal(*arguments)


def test_chunks_are_counted_whole(amortix, tmp_path):
    (tmp_path / "s.json").write_text('{"task": "sequence", "tags": ["O", "B-X", "I-X"], "scheme": "BIO"}')
    for name, tags in {"gold": "B-X I-X O B-X B-X", "given": "B-X O O I-X B-X"}.items():
        rows = (f"{i + 1}\tw\t_\t_\t{tag}" + "\t_" * 5 for i, tag in enumerate(tags.split()))
        (tmp_path / name).write_text("\n".join(rows))
    report = json.loads(amortix("evaluate", "--schema", "s.json", "gold", "given", "--column", "xpos", "--json").stdout)
    assert (report["tags"]["micro"]["right"], report["chunks"]["micro"]["right"]) == (3, 2)


@pytest.mark.parametrize(
    ("task", "corpus", "old", "new", "message"),
    [
        (
            *TASKS[0],
            '"start": 9, "end": 10',
            '"start": 9, "end": 99',
            ":5: sentence 4: entities[2]: 9 to 99 is no span",
        ),
        (*TASKS[0], '"head": 1, "tail": 0', '"head": 1, "tail": 3', ":5: sentence 4: relations: head 1 or tail 3"),
        (*TASKS[0], '"Rain", ', '"Rain" ', ":6: sentence 5: tokens: broken JSON"),
        (*TASKS[0], '"Org", "start": 0', '"Firm", "start": 0', ':5: sentence 4: the schema has no label "Firm"'),
        (*TASKS[1], "\tR-ARG0\t_", "\tR-ARG0", ':9: sentence 2 "birds": expected 2 columns of roles'),
        (*TASKS[1], "\t3\tnsubj", "\t9\tnsubj", ':9: sentence 2 "birds": roles need the dependency tree'),
        (*TASKS[2], "\n\n# sent_id = birds", "", ':6: sentence 1 "dogs": expected word 5'),
        (*TASKS[2], "\t", " ", ':2: sentence 1 "dogs": expected the 10 columns'),
    ],
)
def test_a_malformed_corpus_names_the_sentence(amortix, examples, tmp_path, task, corpus, old, new, message):
    text = (examples / corpus).read_text().replace(old, new)
    schema = examples / f"{task}.schema.json"
    assert message in amortix.refusal("train", "--schema", schema, "-", "-o", "model", stdin=text)
    assert not (tmp_path / "model").exists()


def test_the_benchmark_trains_under_every_kind_of_inference(program, examples, tmp_path):
    arguments = ["learn", "--schema", examples / "news.schema.json", examples / "news.corpus.json"]
    assert program("bench/amortix-bench")(*arguments, "--json", "r.json", "--html", "r.html").returncode == 0
    runs = json.loads((tmp_path / "r.json").read_text())["runs"]
    assert [run["converged"] for run in runs] == [True] * 6
    assert [run["passes"][-1]["primal"] for run in runs] == pytest.approx([runs[0]["passes"][-1]["primal"]] * 6, 1e-3)
    assert (tmp_path / "r.html").read_text().count("<svg") == 2


def test_conll04_is_learnt_with_few_solver_calls(amortix, shared):
    schema = shared / "streams/er-conll04.schema.json"
    corpora = [shared / f"corpora/conll04-{part}.json" for part in ("train", "dev")]
    defaults, messages = train(amortix, schema, *corpora)
    assert "1 of 1153 examples breaks the schema" in messages
    assert "sentence 385: one_direction" in messages
    found = scores(amortix, schema, shared / "corpora/conll04-test.json")
    assert found["entities"] >= 92
    assert found["relations"] >= 68

    # Without reuse, GLPK is called for each problem that the defaults solved.
    approximate, _ = train(amortix, schema, *corpora, *OVER_GLPK, "--epsilon", 1)
    assert defaults["solver_calls"] <= 0.05 * defaults["problems"]
    assert approximate["solver_calls"] <= 0.4 * defaults["problems"]
    assert approximate["primal"] == pytest.approx(defaults["primal"], rel=1e-3)


def test_ctrl_c_saves_the_weights_and_says_so(amortix, examples, tmp_path):
    sentences = json.loads((examples / "news.corpus.json").read_text())
    (tmp_path / "c.json").write_text(json.dumps(sentences * 200))
    command = [amortix.path, "train", "--schema", examples / "news.schema.json", "c.json", "-o", "model"]
    with subprocess.Popen([*command, "--gap", "0", "-C", "1e6"], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith(b"pass 1: gap")
        process.send_signal(signal.SIGINT)
        assert b"not converged" in process.stderr.read()
    assert process.returncode == 1
    assert amortix("predict", "--weights", "model", "c.json").returncode == 0


def without_english_columns(text):
    """The same sentences in the layout that Universal Propositions has outside English."""
    rows = [line.split("\t") for line in text.split("\n")]
    moved = (
        [*row[:8], "_" if row[10] == "_" else "Y", row[10], *("_" if role == "V" else role for role in row[11:])]
        if len(row) > 1
        else row
        for row in rows
    )
    return "\n".join(map("\t".join, moved))


def test_both_layouts_of_universal_propositions_are_read_and_written_back(amortix, examples, tmp_path):
    schema, text = examples / "roles.schema.json", without_english_columns((examples / "animals.conllu").read_text())
    train(amortix, schema, examples / "animals.conllu", "-C", 10)
    english = (tmp_path / "model").read_bytes()
    (tmp_path / "other.conllu").write_text(text)
    train(amortix, schema, "other.conllu", "-C", 10)
    assert (tmp_path / "model").read_bytes() == english
    bare = "\n".join("\t".join(line.split("\t")[:10]) for line in text.split("\n"))
    assert [amortix("predict", "--weights", "model", "-", stdin=given).stdout for given in (bare, text)] == [text, text]
    assert scores(amortix, schema, "other.conllu") == {"roles": 100}
    unflagged = text.replace("\tY\t", "\t_\t", 1)
    assert amortix("predict", "--weights", "model", "-", stdin=unflagged).stdout == unflagged != text


@pytest.mark.parametrize("keys", [{"relation_labels": ["no", "And"], "no_relation": "no"}, {"multi_label": True}])
def test_a_symmetric_relation_that_is_listed_once_holds_both_ways(amortix, tmp_path, keys):
    schema = {"task": "entity-relation", "entity_labels": ["X"], "relation_labels": ["And"], "symmetric": ["And"]}
    (tmp_path / "schema.json").write_text(json.dumps(schema | keys))
    entities = [{"type": "X", "start": start, "end": start + 1} for start in (0, 2)]

    def write(name, *pairs):
        relations = [{"type": "And", "head": head, "tail": tail} for head, tail in pairs]
        sentences = [(["a", "and", "b"], relations), (["a", "not", "b"], [])]
        corpus = [{"tokens": tokens, "entities": entities, "relations": own} for tokens, own in sentences]
        (tmp_path / name).write_text(json.dumps(corpus))
        return name

    train(amortix, "schema.json", write("twice", (0, 1), (1, 0)), "-C", 10)
    mirrored = (tmp_path / "model").read_bytes()
    assert "warning" not in train(amortix, "schema.json", write("once", (0, 1)), "-C", 10)[1]
    assert (tmp_path / "model").read_bytes() == mirrored
    for guess in ("twice", write("back", (1, 0))):
        report = json.loads(amortix("evaluate", "--schema", "schema.json", "once", guess, "--json").stdout)
        for kind in ("relations", "strict_relations"):
            assert [report[kind]["micro"][count] for count in ("right", "predicted", "gold")] == [1, 1, 1]


def test_all_unknown_labels_of_all_corpora_are_named_at_once(amortix, examples, tmp_path):
    text = (examples / "news.corpus.json").read_text()
    (tmp_path / "a").write_text(text.replace('"Org"', '"Firm"').replace('"Place"', '"Town"'))
    (tmp_path / "b").write_text(text.replace('"Person"', '"Who"').replace('"Place"', '"Town"'))
    message = amortix.refusal("train", "--schema", examples / "news.schema.json", "a", "b", "-o", "model")
    assert sorted(re.findall(r'(\w):\d+: sentence \d+: the schema has no label "(\w+)"', message)) == [
        ("a", "Firm"),
        ("a", "Town"),
        ("b", "Who"),
    ]


def test_chunks_are_counted_under_bmes(amortix, tmp_path):
    schema = {"task": "sequence", "tags": ["B", "M", "E", "S"], "scheme": "BMES"}
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    for tags in ("BMMES", "BMESS"):
        (tmp_path / tags).write_text("".join(f"{i}\tw\t_\t{tag}" + "\t_" * 6 + "\n" for i, tag in enumerate(tags, 1)))
    report = json.loads(amortix("evaluate", "--schema", "schema.json", "BMMES", "BMESS", "--json").stdout)
    assert [report["chunks"]["micro"][count] for count in ("right", "predicted", "gold")] == [1, 3, 2]


def test_a_printed_schema_is_enough_to_learn_entities_with_several_types(amortix, tmp_path):
    entities = [{"start": 0, "end": 1, "type": ["author", "person"]}, {"start": 2, "end": 3, "type": "book"}]
    corpus = [
        {
            "tokens": ["Ada", "wrote", "Notes"],
            "entities": entities,
            "relations": [{"type": "wrote", "head": 0, "tail": 1}],
        }
    ]
    (tmp_path / "train.json").write_text(json.dumps(corpus))
    amortix.answers("schema", "train.json", "-o", "schema.json")
    assert json.loads((tmp_path / "schema.json").read_text()) == {
        "task": "entity-relation",
        "entity_labels": ["author", "book", "person"],
        "relation_labels": ["none", "wrote"],
        "no_relation": "none",
        "signatures": {"wrote": [{"head": ["author", "person"], "tail": ["book"]}]},
        "multi_type": True,
    }
    amortix.answers("train", "--schema", "schema.json", "train.json", "-o", "w", "-q", "-C", 10)
    [predicted] = json.loads(amortix("predict", "--weights", "w", "train.json").stdout)
    assert [own["type"] for own in predicted["entities"]] == [["author", "person"], ["book"]]
    assert predicted["relations"] == corpus[0]["relations"]


@pytest.mark.parametrize("corpus", ["news.corpus.json", "animals.conllu"])
def test_no_example_breaks_its_corpus_own_schema(amortix, examples, corpus):
    amortix.answers("schema", examples / corpus, "-o", "schema.json")
    amortix.answers("train", "--schema", "schema.json", examples / corpus, "-o", "w", "-q")


def rearranged(text, order):
    """The same sentences with their first ten columns in another order, which a first line declares."""
    names = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
    rows = [line.split("\t") for line in text.split("\n")]
    moved = ([row[names.index(name)] for name in order.split()] + row[10:] if len(row) > 1 else row for row in rows)
    return f"# global.columns = {order}\n" + "\n".join(map("\t".join, moved))


@pytest.mark.parametrize(
    ("task", "order"),
    [
        ("upos", "ID FORM UPOS LEMMA XPOS FEATS HEAD DEPREL DEPS MISC"),
        ("upos", "FORM UPOS"),
        ("roles", "ID MISC DEPS HEAD DEPREL UPOS XPOS FEATS LEMMA FORM"),
    ],
)
def test_declared_columns_are_followed(amortix, examples, tmp_path, task, order):
    schema, text = examples / f"{task}.schema.json", (examples / "animals.conllu").read_text()
    train(amortix, schema, examples / "animals.conllu", "-C", 10)
    usual = (tmp_path / "model").read_bytes()
    (tmp_path / "other.conllu").write_text(rearranged(text, order))
    train(amortix, schema, "other.conllu", "-C", 10)
    assert (tmp_path / "model").read_bytes() == usual
    done = amortix("predict", "--weights", "model", "-", stdin=rearranged(without_labels(task, text), order))
    assert done.stdout == rearranged(text, order)


@pytest.mark.parametrize(
    ("task", "text", "message"),
    [
        ("upos", "# global.columns = ID UPOS\n1\tNOUN", ":1: sentence 1: global.columns has no FORM"),
        ("upos", "# global.columns = ID FORM\n1\tCats", ":2: sentence 1: global.columns has no UPOS"),
        ("roles", "# global.columns = ID FORM HEAD\n1\tCats\t0", ":2: sentence 1: roles need the ten columns"),
        ("upos", "1\tCats\tcat\tcat\tNNS\tNNS\t_\t_\t0\t0\tROOT\tROOT\t_\t_", ":1: sentence 1: this is CoNLL-2009"),
        ("roles", "1\tRun\trun\trun\tVB\tVB\t_\t_\t0\t0\tROOT\tROOT\tY\trun.01\t_", "this is CoNLL-2009"),
    ],
)
def test_columns_that_cannot_serve_are_refused_by_name(amortix, examples, task, text, message):
    schema = examples / f"{task}.schema.json"
    assert message in amortix.refusal("train", "--schema", schema, "-", "-o", "model", stdin=text)


def test_accents_and_spaces_at_the_ends_do_not_change_what_is_learnt(amortix, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps({"task": "sequence", "tags": ["X", "É"]}))
    weights = []
    for word, tag in [("é", "É"), ("e\u0301\u00a0", "\u00a0E\u0301")]:
        (tmp_path / "c").write_text(f"1\t{word}\t_\t{tag}" + "\t_" * 6)
        train(amortix, "s.json", "c")
        weights.append((tmp_path / "model").read_bytes())
    assert weights[0] == weights[1]


@pytest.mark.parametrize(
    ("task", "corpus", "label", "none"), [(*TASKS[0], '"WorksFor"', '"None"'), (*TASKS[1], "\tARG1", "\t_")]
)
def test_an_unknown_label_is_refused_unless_it_is_to_count_as_none(
    amortix, examples, tmp_path, task, corpus, label, none
):
    schema, text = examples / f"{task}.schema.json", (examples / corpus).read_text()
    (tmp_path / "misspelt").write_text(text.replace(label, label[0] + "Z" + label[1:]))
    message = amortix.refusal("train", "--schema", schema, "misspelt", "-o", "model")
    assert re.search(r'misspelt:\d+: .*the schema has no label "Z.*--ignore-unknown-labels', message, re.S)
    train(amortix, schema, "misspelt", "--ignore-unknown-labels")
    ignoring = (tmp_path / "model").read_bytes()
    (tmp_path / "without").write_text(text.replace(label, none))
    train(amortix, schema, "without")
    assert (tmp_path / "model").read_bytes() == ignoring


@pytest.mark.parametrize(("outside", "status"), [("O", 0), ("B-LOC", 2)])
def test_an_unknown_tag_can_be_ignored_only_as_o(amortix, tmp_path, outside, status):
    (tmp_path / "s.json").write_text(json.dumps({"task": "sequence", "tags": [outside, "B-PER"]}))
    arguments = ["train", "--schema", "s.json", "-", "-o", "model", "--ignore-unknown-labels"]
    assert amortix(*arguments, stdin="1\tAcme\t_\tB-ORG" + "\t_" * 6).returncode == status


def test_a_second_label_of_a_pair_is_refused(amortix, examples):
    sentences = json.loads((examples / "news.corpus.json").read_text())
    sentences[0]["relations"] = [{"head": 0, "tail": 1, "type": name} for name in ("WorksFor", "LocatedIn")]
    arguments = ["train", "--schema", examples / "news.schema.json", "-", "-o", "model"]
    assert "so the schema needs multi_label" in amortix.refusal(*arguments, stdin=json.dumps(sentences))
