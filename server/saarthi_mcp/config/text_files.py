"""Reads a file that a person saved, and remembers how to write it the same way."""

import codecs
import json
import stat
from dataclasses import dataclass
from pathlib import Path

from saarthi_mcp.config.held_files import READ_SECONDS, once_free
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.limits import CONFIG_BYTES, MEGABYTE

TOO_LARGE = f"The file is larger than the limit of {CONFIG_BYTES // MEGABYTE} MB. Remove what is not needed."


@dataclass(frozen=True)
class TextFile:
    text: str = ""
    encoding: str = "utf-8"
    big_endian_mark: bool = False

    def encode(self, text: str) -> bytes:
        # Python's "utf-16" always writes the machine's byte order.
        return ("\ufeff" + text).encode(f"{self.encoding}-be") if self.big_endian_mark else text.encode(self.encoding)


def read_text_file(path: Path, limit: int = CONFIG_BYTES) -> TextFile:
    """A missing file reads as empty."""
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise SaarthiError("invalidConfig", f"{path} is not a regular file. Put a file in its place.")
        if found.st_size > limit:
            raise SaarthiError("tooLarge", TOO_LARGE)
        data = once_free(path, path.read_bytes, READ_SECONDS)
        encoding = json.detect_encoding(data)
        return TextFile(data.decode(encoding), encoding, data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)))
    except (FileNotFoundError, NotADirectoryError):
        return TextFile()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"Line {line} is not valid {error.encoding.upper()}. Save the file with the UTF-8 encoding."
        raise SaarthiError("invalidConfig", message) from error
    except OSError as error:
        raise SaarthiError("invalidConfig", f"{path} cannot be read: {error.strerror}. Check its access.") from error
