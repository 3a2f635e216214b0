"""Decodes dslim/bert-base-NER under BIO, and counts the sentences whose argmax is no valid sequence.

Give it one sentence a line, with spaces between the tokens. It needs `pip install torch transformers`.
"""

import fileinput

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

import amortix

NAME = "dslim/bert-base-NER"
BATCH = 32

tokenizer = AutoTokenizer.from_pretrained(NAME)
model = AutoModelForTokenClassification.from_pretrained(NAME)
task = amortix.Sequence.from_id2label(model.config.id2label, "BIO")
solver = amortix.Solver()

with fileinput.input(encoding="utf-8") as lines:
    sentences = sorted((line.split() for line in lines if line.strip()), key=len)

for first in range(0, len(sentences), BATCH):
    batch = sentences[first : first + BATCH]
    pieces = tokenizer(batch, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt")
    with torch.no_grad():
        logits = model(**pieces).logits
    # Only a word's first piece has a tag.
    words = [pieces.word_ids(i) for i in range(len(batch))]
    mask = [[word is not None and word != own[t - 1] for t, word in enumerate(own)] for own in words]
    solver.solve(task, logits, mask=mask)  # its `tags` have the shape of the mask

statistics = solver.statistics()
print("{changed} of {problems} argmaxes were invalid; solved in {solve_seconds:.4f} s".format(**statistics))
