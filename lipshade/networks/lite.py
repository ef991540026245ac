"""Runs TFLite models: with LiteRT, or where that has no wheel with OpenCV, which gives the same but is slower."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np

from lipshade_kernels.native import was_interrupt, without_line

from .._util.arrays import Array
from .._util.overlap import long_call
from . import opencv, tflite

_Run = Callable[[Sequence[Array]], list[Array]]
_GREETING = b"INFO: Created TensorFlow Lite XNNPACK delegate for CPU."  # no setting stops it


@cache
def litert() -> Any:
    """Its interpreter's class, or None if it does not load here."""
    try:
        from ai_edge_litert.interpreter import Interpreter
    except (ImportError, OSError) as error:
        if was_interrupt(error):
            raise KeyboardInterrupt from error
        return None
    return Interpreter


class LiteNetwork:
    """`model`, or its part between the named tensors. Arrays are float32, channels last, and have no batch axis."""

    _greeted = False

    def __init__(self, model: bytes, inputs: Sequence[str] = (), outputs: Sequence[str] = ()) -> None:
        self._model = tflite.part(model, inputs, outputs) if outputs else model
        self._inputs, self._outputs = inputs, outputs
        self._idle: list[_Run] = []

    def __call__(self, *inputs: Array) -> list[Array]:
        # A loaded network holds its layers' outputs, so threads that run at once each take their own.
        try:
            run = self._idle.pop()
        except IndexError:
            run = self._on_litert() if litert() else self._on_opencv()
        outputs = run(inputs)
        self._idle.append(run)
        return outputs

    def _on_litert(self) -> _Run:
        interpreter = litert()(model_content=self._model, num_threads=1)  # a pool's threads would not survive a fork
        if LiteNetwork._greeted:
            interpreter.allocate_tensors()
        else:
            with without_line(_GREETING):
                interpreter.allocate_tensors()
            LiteNetwork._greeted = True
        sources = [tensor["index"] for tensor in interpreter.get_input_details()]
        results = [tensor["index"] for tensor in interpreter.get_output_details()]

        def run(inputs: Sequence[Array]) -> list[Array]:
            for index, values in zip(sources, inputs):
                interpreter.set_tensor(index, values[None])
            long_call(interpreter.invoke)
            return [interpreter.get_tensor(index)[0] for index in results]

        return run

    def _on_opencv(self) -> _Run:
        with opencv.lock:
            network = cv2.dnn.readNetFromTFLite(np.frombuffer(self._model, np.uint8))

        def run(inputs: Sequence[Array]) -> list[Array]:
            named = {name: values.transpose(2, 0, 1) for name, values in zip(self._inputs, inputs)}
            return [x.transpose(1, 2, 0) if x.ndim == 3 else x for x in opencv.forward(network, named, self._outputs)]

        return run
