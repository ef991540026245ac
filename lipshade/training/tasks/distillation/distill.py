"""From a lipstick or example photos to one small ONNX file."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...._util.arrays import floats
from ...._util.files import PathLike, atomic_write, read_bytes
from ....errors import NoFaceError, SettingError, unknown_name, whole_number
from ....learned.tiny import TinyNet
from ....lipstick import Attrs, Lipstick, as_lipstick
from ....rendering.uniforms import material_values
from ....tiny.painting import apply_look
from ...loop import train
from ...task import Recipe, Task
from ..tiny_mouth.export import export_lipstick
from .examples import Look, examples_in
from .framing import Frames
from .objective import TinyObjective
from .pairs import Pair
from .scores import Score, score
from .training_sets import amplified_set, given_set

RECIPES = {
    "quick": Recipe(steps=2500, batch=8, rate=3e-3),
    "paper": Recipe(steps=50 * 4000 // 8, batch=8, rate=2e-4, optimizer="adam", encoder="vgg19"),
}
_FRAMES = {"quick": 192, "paper": 256}
_PAIRS = 4000
_MOST_EXAMPLES = 25  # that a look is fitted to


class Distilled(NamedTuple):
    """The scores are means over photos that were kept out of training. They are None where there were too few."""

    path: Path
    score: Score | None = None
    doing_nothing: Score | None = None


def distill(
    look: Attrs | PathLike | Sequence[PathLike] | None,
    output: PathLike,
    *,
    portraits: PathLike | None = None,
    pairs: PathLike | None = None,
    preset: str = "quick",
    steps: int | None = None,
    without: Sequence[str] = (),
    seed: int = 0,
) -> Distilled:
    """Writes a network that `apply_look`, a phone or a browser can run. Needs the torch extra.

    `look` is a lipstick, or example photos: files, a folder, or a folder with bare/ and worn/, which gives the whole
    face's makeup. It is put on `portraits`, a folder of any faces, to make the pairs that the network learns from.
    A lipstick alone needs no portraits and no training. With `look=None`, `pairs` is a folder with bare/ and worn/ to
    learn from directly. A run that is interrupted goes on where it stopped.
    """
    output = Path(output)
    if output.suffix.lower() != ".onnx":
        raise SettingError(f"the output is an ONNX file; end {str(output)!r} with .onnx")
    if preset not in RECIPES:
        raise unknown_name("preset", preset, RECIPES)
    if (look is None) == (pairs is None) or (pairs and portraits):
        raise SettingError("give either a look, perhaps with portraits, or a folder of pairs")
    recipe, seed = RECIPES[preset], whole_number("seed", seed, 0)
    recipe = recipe if steps is None else recipe._replace(steps=whole_number("steps", steps, 1))
    if pairs:
        training_set = given_set(pairs)
    elif portraits:
        training_set = amplified_set(_look(look), portraits, min(_PAIRS, recipe.steps * recipe.batch // 4 + 1))
    elif lipstick := _look(look).plain_lipstick:
        return Distilled(export_lipstick(floats(material_values(lipstick)), output))
    else:
        raise SettingError("this look is more than a lipstick, so it needs training; give portraits")

    # Named for all that the run depends on, so that only the same run goes on from its checkpoint.
    digest = hashlib.sha256(training_set.identity + repr((recipe, sorted(without), seed)).encode()).hexdigest()
    folder = output.with_name(f"{output.stem}-{digest[:12]}.run")
    task = Task(
        "look",
        lambda: TinyObjective(TinyNet.load(), recipe, without, training_set.shade),
        Frames(training_set.draw, _FRAMES[preset]),
        recipe,
        tuple(without),
    )
    if not (trained := train(task, folder, seed)):
        return Distilled(output)  # another process of torchrun writes it
    with atomic_write(output) as file:
        file.write(read_bytes(trained))
    shutil.rmtree(folder)
    return Distilled(output, *_scores(output, filter(None, training_set.held_out)))


def _look(look: Attrs | PathLike | Sequence[PathLike] | None) -> Look:
    if isinstance(look, Lipstick | Mapping):
        return Look(Lipstick.from_json(as_lipstick(look).to_json()))  # without tensors
    paths = look if isinstance(look, list | tuple) else [look]
    if not (examples := [example for path in paths for example in examples_in(Path(path))]):  # type: ignore[arg-type]
        raise SettingError("the list of example photos is empty; give about five")
    return Look.of(examples[:: -(-len(examples) // _MOST_EXAMPLES)])


def _scores(path: Path, pairs: Iterable[Pair]) -> list[Score]:
    rows = []
    for pair in pairs:
        truth, matte, result = pair.before.copy(), np.zeros(pair.before.shape[:2]), pair.before
        truth[pair.box.slices], matte[pair.box.slices] = pair.afters[0], pair.marks[..., 1]
        with suppress(NoFaceError):
            result = apply_look(pair.before, path)
        rows.append([score(picture, truth, pair.landmarks, matte) for picture in (result, pair.before)])
    return [Score(*means) for means in np.mean(rows, axis=0).tolist()] if rows else []
