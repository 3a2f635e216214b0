"""The examples that need a heavy library or a download. `./run long integrations` installs those."""

import re
import subprocess
import sys

import pytest

import amortix


@pytest.mark.parametrize(
    ("name", "library"), [("train_tagger", "torch"), ("train_paths", "pyepo"), ("joint_extraction", "gliner2")]
)
def test_an_example_prints_what_it_shows(examples, tmp_path, name, library):
    pytest.importorskip(library)
    path = examples / f"{name}.py"
    done = subprocess.run([sys.executable, path], capture_output=True, text=True, check=True, cwd=tmp_path)
    assert done.stdout.splitlines()[-1:] == re.findall(r"^# > (.*)", path.read_text(), re.M)


def test_no_entity_of_a_real_tagger_ends_inside_a_word(examples):
    transformers = pytest.importorskip("transformers")
    texts = ["Zbigniew Brzezinski met Aoife Okonkwo in Ouagadougou.", "  Xylotech sued Qwertzuiop GmbH."]
    tokenizer = transformers.AutoTokenizer.from_pretrained("dslim/bert-base-NER")
    model = transformers.AutoModelForTokenClassification.from_pretrained("dslim/bert-base-NER")
    pieces = tokenizer(texts, padding=True, return_tensors="pt")
    task = amortix.Sequence.from_id2label(model.config.id2label, "BIO")
    found = amortix.Solver().entities(task, model(**pieces).logits, pieces, texts=texts)
    assert [own["word"] for own in found[0]] == ["Zbigniew Brzezinski", "Aoife Okonkwo", "Ouagadougou"]
    assert [texts[1][own["start"] : own["end"]] for own in found[1]] == ["Xylotech", "Qwertzuiop GmbH"]
    command = [sys.executable, examples / "bert_ner.py"]
    assert (
        "'word': 'Ouagadougou'"
        in subprocess.run(command, input=texts[0], capture_output=True, text=True, check=True).stdout
    )
