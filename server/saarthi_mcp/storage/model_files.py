"""The two files that make a model for search by meaning."""

import os
from pathlib import Path

TOKENIZER_FILE = "tokenizer.json"
# The smallest first.
NETWORK_FILES = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"]


def network_file(folder: Path) -> Path:
    candidates = [folder / name for name in NETWORK_FILES]
    return next(filter(os.path.isfile, candidates), candidates[-1])


def missing_file(folder: Path) -> str | None:
    needed = (folder / TOKENIZER_FILE, network_file(folder))
    return next((each.name for each in needed if not os.path.isfile(each)), None)
