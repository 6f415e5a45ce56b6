"""Silences decoders' logs and warnings, so that the user sees only Orogen's error message."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from logging import CRITICAL, getLogger

import numpy as np

_STDERR = 2


@contextmanager
def quiet() -> Iterator[None]:
    with ExitStack() as undo:
        for log in map(getLogger, ("rasterio", "laspy")):
            undo.callback(log.setLevel, log.level)
            log.setLevel(CRITICAL)
        undo.enter_context(warnings.catch_warnings(action="ignore"))
        undo.enter_context(np.errstate(all="ignore"))
        undo.enter_context(redirect_stdout(io.StringIO()))
        undo.enter_context(redirect_stderr(io.StringIO()))
        # OpenEXR and libjpeg write from C, past sys.stderr. A windowed program may have no stderr.
        with suppress(OSError):
            kept = os.dup(_STDERR)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, _STDERR)
            sink = os.open(os.devnull, os.O_WRONLY)
            undo.callback(os.close, sink)
            os.dup2(sink, _STDERR)
        yield
