"""A sentence model in ONNX format, which turns a text into a vector of length one."""

import hashlib
import re
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from saarthi_mcp import wire
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.storage.model_files import TOKENIZER_FILE, network_file

Vector = NDArray[np.float32]
_TRUNCATION = Truncation(128)
_SHORTEST_WORD, _LETTERS_PER_TINY_PIECE = 3, 2
# A model for English has only single letters for this Russian word, if any.
_FOREIGN_WORD = "погода"
_OTHER_SCRIPTS = re.compile(r"[^\W\x00-\u024f\u1e00-\u1eff]+")


class Model:
    def __init__(self, folder: Path) -> None:
        files = [folder / TOKENIZER_FILE, network_file(folder)]
        options = onnxruntime.SessionOptions()
        # Indexing leaves the other cores to the user.
        options.intra_op_num_threads = 1
        # Both libraries raise plain exceptions.
        try:
            self._tokenizer = Tokenizer.from_file(files[0]).compile()
            self._session = onnxruntime.InferenceSession(files[1], options, providers=["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._reads_other_scripts = self._is_whole(_FOREIGN_WORD)
            self.embed("a trial")
            self.digest = wire.digest([_file_digest(each) for each in files])
        except Exception as error:
            cause = " ".join(str(error).split()).rstrip(".")
            advice = 'Delete the folder if Saarthi downloaded it, or name another sentence model in "searchModel".'
            raise SaarthiError("invalidConfig", f"The model in {folder} cannot be used ({cause}). {advice}") from error

    def embed(self, text: str) -> Vector:
        """Takes no batch: a quantised model's result would depend on the other texts in it."""
        encoded = self._tokenizer.encode(text, padding=None, truncation=_TRUNCATION)
        given = {"input_ids": encoded.ids, "attention_mask": encoded.attention_mask, "token_type_ids": encoded.type_ids}
        outputs = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})
        (token_vectors,) = np.asarray(outputs[0], np.float32)
        if token_vectors.ndim != 2:
            raise ValueError("it gives no vector for each token")
        return normalized(token_vectors.mean(axis=0))

    def readable(self, text: str) -> str:
        """To a model that cannot read a script, all text in it looks alike."""
        return text if self._reads_other_scripts else _OTHER_SCRIPTS.sub(" ", text)

    def knows(self, word: str) -> bool:
        return self._reads_other_scripts if _OTHER_SCRIPTS.search(word) else self._is_whole(word)

    def _is_whole(self, word: str) -> bool:
        """A word that it has never seen falls into tiny pieces, or has letters for which there is no token."""
        pieces = self._tokenizer.encode(word, add_special_tokens=False, padding=None)
        is_known = len(self._tokenizer.decode_tokens(pieces, skip_special_tokens=True)) == len(pieces)
        return is_known and len(word) >= _SHORTEST_WORD and len(word) > _LETTERS_PER_TINY_PIECE * len(pieces)


def normalized(vector: Vector) -> Vector:
    return vector / (np.linalg.norm(vector) or np.float32(1))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
