"""Corrections as JSON, for workspaces and for the drafts that outlive a crash."""

import base64
import zlib
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from danet.data.scan import are_labels
from danet.editing.corrections import Corrections
from danet.editing.vocabulary import Vocabulary

_LABEL = np.dtype("<i2")


class StoredCorrections(BaseModel):
    model_config = ConfigDict(defer_build=True)

    version: Literal[1]
    points: str  # a digest of the points that they belong to
    vocabulary: Vocabulary
    labels: str  # one little-endian int16 a point, deflated, in base 64

    @classmethod
    def of(cls, corrections: Corrections, points: str) -> Self:
        packed = zlib.compress(np.ascontiguousarray(corrections.labels, _LABEL).data, 1)
        labels = base64.b64encode(packed).decode()
        return cls(version=1, points=points, vocabulary=corrections.vocabulary, labels=labels)

    def unpacked(self, count: int) -> Corrections:
        """For a scan of `count` points. Raises a ValueError if they are damaged."""
        inflater = zlib.decompressobj()
        try:
            raw = inflater.decompress(base64.b64decode(self.labels), _LABEL.itemsize * count + 1)
        except zlib.error as error:
            raise ValueError("the labels cannot be unpacked") from error
        labels = np.frombuffer(raw, _LABEL, len(raw) // _LABEL.itemsize)
        if not (
            inflater.eof and len(labels) == count and are_labels(labels, self.vocabulary.classes)
        ):
            raise ValueError("the labels do not fit the points or the classes")
        return Corrections(labels, self.vocabulary)
