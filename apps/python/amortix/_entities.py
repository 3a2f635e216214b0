"""Turns chunks of word pieces into entities with character offsets."""

import itertools
import math
import unicodedata
from typing import Any, TypedDict

import numpy as np

from amortix._arrays import Array


class Entity(TypedDict):
    """One entity from `Solver.entities`, as a dict with the keys of Hugging Face's token-classification pipeline."""

    entity_group: str
    """The type of the entity's tags without their prefix, such as "PER"."""
    score: float | None
    """The probability of exactly this span with this type, or None if that is too costly to compute."""
    word: str | None
    """The text from `start` to `end`, or None if those or the texts are unknown."""
    start: int | None
    """The index of the first character, or None if neither offsets nor lists of words tell it."""
    end: int | None
    """The index after the last character, or None if `start` is."""


def _rows(name: str, given: Any, shape: tuple[int, int]) -> list[list[Any]]:
    rows = [own.tolist() if hasattr(own, "tolist") else list(own) for own in given]
    if len(rows) != shape[0] or any(len(own) > shape[1] for own in rows):
        raise ValueError(f"{name}: expected {shape[0]} lists of up to {shape[1]} pieces, as the logits have")
    return rows


def _is_letter(character: str) -> bool:
    """Each Chinese or Japanese character counts as a word, as it does for BERT."""
    return unicodedata.category(character)[0] in "LMN" and not unicodedata.name(character, "").startswith(
        ("CJK", "HIRAGANA", "KATAKANA")
    )


def _words_at(offsets: list[Any], text: str) -> list[int | None]:
    """A piece continues a word if it shares a character with the last piece, or if two letters meet between them."""
    words: list[int | None] = []
    word, last = -1, None
    for start, end in offsets:
        joins = last is not None and (
            start < last or start == last and all(map(_is_letter, text[start - 1 : start + 1]))
        )
        word += not joins
        last = end if start < end else None
        words.append(word if start < end else None)
    return words


def _restart(words: list[Any], offsets: list[Any]) -> bool:
    """Whether the offsets count within each word, as they do for text that was split before it was tokenized."""
    starts = {
        word: own[0] for word, own in reversed([*zip(words, offsets, strict=False)]) if word is not None and word >= 0
    }
    return len(starts) > 1 and not any(starts.values())


class Pieces:
    """The words of a batch of texts, and the characters of their pieces."""

    def __init__(self, shape: tuple[int, int], word_ids: Any, offsets: Any, texts: Any) -> None:
        if hasattr(word_ids, "word_ids"):
            if not word_ids.encodings:
                raise ValueError("word_ids: only a fast tokenizer knows the words of its pieces")
            offsets = [own.offsets for own in word_ids.encodings] if offsets is None else offsets
            word_ids = [own.word_ids for own in word_ids.encodings]
        self._texts = None if texts is None else [texts] if isinstance(texts, str) else list(texts)
        if self._texts is not None and len(self._texts) != shape[0]:
            raise ValueError(f"texts: expected {shape[0]}, one for each row of logits, but found {len(self._texts)}")
        self._offsets = None if offsets is None else _rows("offsets", offsets, shape)
        if word_ids is None:
            if self._offsets is None or self._texts is None or not all(isinstance(own, str) for own in self._texts):
                raise TypeError("word_ids: missing; give those, or else offsets and the texts as strings")
            word_ids = map(_words_at, self._offsets, self._texts)
        self._words = _rows("word_ids", word_ids, shape)
        if self._offsets is not None and any(map(_restart, self._words, self._offsets)):
            if any(isinstance(own, str) for own in self._texts or ()):
                raise ValueError("texts: the offsets start again in each word, so give each text as its list of words")
            self._offsets = None
        self.is_first: Array = np.zeros(shape, bool)
        for row, words in zip(self.is_first, self._words, strict=True):
            pairs = itertools.pairwise([None, *words])
            row[: len(words)] = [word is not None and word >= 0 and word != last for last, word in pairs]

    def entity(self, row: int, first: int, after: int, label: str, probability: float) -> Entity:
        words, text = self._words[row], None if self._texts is None else self._texts[row]
        while after < len(words) and words[after] == words[after - 1]:
            after += 1
        start = end = None
        if text is not None and not isinstance(text, str):
            # The characters are those of the words, joined by spaces.
            start = sum(len(word) + 1 for word in text[: words[first]])
            end = sum(len(word) + 1 for word in text[: words[after - 1] + 1]) - 1
            text = " ".join(text)
        elif self._offsets is not None:
            start, end = self._offsets[row][first][0], self._offsets[row][after - 1][1]
        word = None
        if text is not None and start is not None and end is not None:
            if end > len(text):
                raise ValueError(f"texts[{row}]: it has {len(text)} characters, but its offsets reach {end}")
            word = text[start:end].lstrip()  # Some tokenizers count the space before a word as its own.
            start = end - len(word)
        score = None if math.isnan(probability) else probability
        return {"entity_group": label, "score": score, "word": word, "start": start, "end": end}
