"""SAM 2.1 (Ravi et al. 2024), prompted from the landmarks, as a teacher of where a mouth and its opening end."""

import importlib
import os
from typing import Any

import cv2
import numpy as np
import torch

from ..._util.arrays import Array, floats
from ...errors import LipshadeError
from ...face.topology import fill_between
from ...learned.blocks import half_precision

WINDOW = np.s_[16:144, 32:160]
"""The square of a stored mouth that the segmenter sees."""
_SIDE = 128
_INPUT = 384  # it was trained at 1024; at 256 its edges are ragged
_MEAN, _SPREAD = floats([0.485, 0.456, 0.406]), floats([0.229, 0.224, 0.225])


class Segmenter:
    def __init__(self, name: str) -> None:
        """`name` is a SAM 2 model's on Hugging Face, or a folder that holds one."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read on import
        try:
            transformers = importlib.import_module("transformers")
        except ModuleNotFoundError as error:
            raise LipshadeError("--segmenter needs transformers; run pip install transformers") from error
        try:
            config = transformers.Sam2Config.from_pretrained(name)
            config.prompt_encoder_config.image_size = _INPUT
            config.vision_config.backbone_feature_sizes = [[_INPUT // stride] * 2 for stride in (4, 8, 16)]
            self._model = transformers.Sam2Model.from_pretrained(name, config=config, use_safetensors=True)
        except (OSError, ValueError) as error:
            raise LipshadeError(f"cannot load {name!r} as a SAM 2 model ({type(error).__name__})") from error
        self._model.to("cuda" if torch.cuda.is_available() else "cpu", torch.float32).eval()

    def _tensor(self, values: Array) -> torch.Tensor:
        return torch.from_numpy(values).to(self._model.device)

    def __call__(self, mouth: Array, curves: Array) -> Array:
        """3 x 128 x 128 logits over `WINDOW`: the whole mouth, and its opening with and without a mask as a hint."""
        with torch.no_grad(), half_precision(self._model.device):
            return self._segments(mouth, curves)

    def _segments(self, mouth: Array, curves: Array) -> Array:
        picture = cv2.resize(mouth[WINDOW], (_INPUT, _INPUT), interpolation=cv2.INTER_CUBIC)
        pixels = self._tensor((picture / np.float32(255) - _MEAN) / _SPREAD).permute(2, 0, 1)[None]
        features = self._model.get_image_embeddings(pixels)
        curves = (curves - [WINDOW[1].start, WINDOW[0].start] + 0.5) * _INPUT / _SIDE - 0.5
        upper, between, lower = (curves[:-1] + curves[1:]) / 2
        on_lips, inside = [*upper[[14, 26]], *lower[[12, 20, 28]]], [*between[[3, 12, 20, 28, 37]]]
        return np.array(
            [
                self._ask(features, on_lips + inside[1:4], [], curves[[0, 3]], hint=True),
                self._ask(features, inside, on_lips, curves[1:3], hint=True),
                self._ask(features, inside, on_lips, curves[1:3], hint=False),
            ]
        )

    def _ask(self, features: Any, inside: list[Array], outside: list[Array], edges: Array, hint: bool) -> Array:
        """For the thing that lies roughly between the two curves of `edges`."""
        top, bottom = (edges + 0.5) / 4 - 0.5
        rough = cv2.GaussianBlur(fill_between(top, bottom, (_INPUT // 4, _INPUT // 4)), (0, 0), 1.5)
        answer = self._model(
            image_embeddings=features,
            input_points=self._tensor(floats(inside + outside))[None, None],
            input_labels=self._tensor(np.array([1] * len(inside) + [0] * len(outside)))[None, None],
            input_boxes=self._tensor(floats([*edges.min((0, 1)), *edges.max((0, 1))]))[None, None],
            input_masks=self._tensor(16 * rough - 8)[None, None] if hint else None,
            multimask_output=False,
        )
        return cv2.resize(
            answer.pred_masks[0, 0, 0].float().cpu().numpy(), (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC
        )
