"""Prints the entities that dslim/bert-base-NER finds in each line of input. It needs torch and transformers."""

import sys

from transformers import AutoModelForTokenClassification, AutoTokenizer

import amortix

tokenizer = AutoTokenizer.from_pretrained("dslim/bert-base-NER")
model = AutoModelForTokenClassification.from_pretrained("dslim/bert-base-NER")
task, solver = amortix.Sequence.from_id2label(model.config.id2label, "BIO"), amortix.Solver()

for text in map(str.strip, sys.stdin):
    pieces = tokenizer([text], truncation=True, return_tensors="pt")
    print(solver.entities(task, model(**pieces).logits, pieces, texts=[text])[0])
