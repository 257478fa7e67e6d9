"""What selection knows of a filing's wording: hashes of its subtitles, and of a sample of its three-word phrases."""

from __future__ import annotations

import zlib
from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ingest.masking import NUMBER, bare_words
from ingest.reading import Filing, Stream
from labeling.annotation.sections import left_out_ranges, title_key

Hashes = NDArray[np.uint32]

# Raise it whenever the hashes below change, so that stored ones are made again.
_VERSION = 1
_PLAIN_SAMPLE = 4
_NUMBER_CODE = zlib.crc32(NUMBER.encode())
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Wording:
    subtitles: Hashes
    phrases: Hashes
    # The version, the document's revision and a digest of the sections left out.
    stamp: tuple[int, ...]

    def pack(self) -> bytes:
        return np.concatenate([self.stamp, [len(self.subtitles)], self.subtitles, self.phrases]).astype("<u4").tobytes()

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> Wording:
        hashes = np.frombuffer(packed, "<u4")
        *stamp, subtitle_count = hashes[:4].tolist()
        return cls(hashes[4 : 4 + subtitle_count], hashes[4 + subtitle_count :], tuple(stamp))


def stamp_for(revision: int, left_out_titles: Collection[str]) -> tuple[int, ...]:
    return _VERSION, revision, zlib.crc32("\n".join(sorted(left_out_titles)).encode())


def wording_of(filing: Filing, revision: int = 1, left_out_titles: Collection[str] = ()) -> Wording:
    wanted = readable(filing, left_out_titles)
    keys = (title_key(filing.reading, heading) for heading in filing.headings if wanted[heading.start])
    subtitles = np.array(sorted({zlib.crc32(key.encode()) for key in keys if key}), np.uint32)
    return Wording(subtitles, np.unique(sampled_phrases(filing, wanted)[0]), stamp_for(revision, left_out_titles))


def pack_wording(filing: Filing) -> bytes:
    """Ingest calls this by name, while it has the tokens at hand."""
    return wording_of(filing).pack()


def readable(filing: Filing, left_out_titles: Collection[str]) -> NDArray[np.bool_]:
    """The tokens that an annotator would read."""
    wanted = filing.in_annex & (filing.reading.stream != Stream.STAMP)
    for start, end in left_out_ranges(filing, left_out_titles):
        wanted[start:end] = False
    return wanted


def sampled_phrases(filing: Filing, wanted: NDArray[np.bool_]) -> tuple[Hashes, NDArray[np.intp]]:
    """The hash of each phrase, and its middle token.

    Labels are placed by the words around a value, so every phrase that leads up to a number is kept. Of the others,
    the hash picks a quarter: the same ones in every document, which keeps a whole register in a small matrix.
    """
    bare = bare_words(filing.reading.words)
    tokens = np.flatnonzero(np.fromiter(map(bool, bare), bool, len(bare)))
    codes = np.fromiter(map(zlib.crc32, map(str.encode, compress(bare, bare))), np.uint64, len(tokens))
    kept = wanted[tokens]
    # A date or an amount is one value, however many tokens it has.
    kept[1:] &= (codes[1:] != _NUMBER_CODE) | (codes[:-1] != _NUMBER_CODE)
    tokens, codes = tokens[kept], codes[kept]
    mixed = ((codes[:-2] * _MIXER + codes[1:-1]) * _MIXER + codes[2:]) * _MIXER
    hashes = (mixed >> np.uint64(32)).astype(np.uint32)
    sampled = (codes[2:] == _NUMBER_CODE) | (hashes % _PLAIN_SAMPLE == 0)
    return hashes[sampled], tokens[1:-1][sampled]
