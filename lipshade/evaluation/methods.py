"""What is compared: lipshade's stages, the baselines, and other people's results."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .._util.files import PathLike
from ..baselines import BASELINES, Baseline
from ..catalogs.tables import write_table
from ..errors import LipshadeError
from ..face.face import Face
from ..fitting.inverse import fit
from ..lipstick import Lipstick
from ..photos.folders import named_photos
from ..photos.photo import Photo
from ..photos.read import checked_pixels, read_photo
from ..photos.saving import save
from ..rendering.render import METHODS, render
from .lineup import PART, couples
from .testsets import TestSet
from .trials import attempt, trials


@dataclass(frozen=True)
class Results:
    """Pictures that were made elsewhere, by SET/CASE."""

    folder: Path
    files: Mapping[str, Path]

    def covers(self, part: str) -> bool:
        return any(key.startswith(f"{part}/") for key in self.files)


type Method = Baseline | Results


def default_methods() -> dict[str, Method]:
    """The baselines, then lipshade's own."""
    return {**BASELINES, **{name: partial(render, method=name) for name in METHODS if name != "tiny"}}


def folder_of_results(folder: PathLike) -> Results:
    """Pictures made elsewhere, laid out as `compare --inputs` lays out the bare photos, in any picture format."""
    return Results(Path(folder), named_photos(Path(folder)))


def write_inputs(sets: list[TestSet], folder: Path, *, probe: bool = True) -> None:
    """For methods that run elsewhere: each case's bare photo, and lipsticks.csv.

    With `probe`, a bare photo that is matched with a wearer is written once more, to get that wearer's lipstick.
    """
    rows = []

    def write(file: str, face: Face, lipstick: Lipstick) -> None:
        save(face._photo.pixels, folder / file, like=face)
        rows.append({"file": file, **{name: "" if value is None else value for name, value in vars(lipstick).items()}})

    for tests in sets:
        wearers = {case.name: file for couple in couples(tests) for file, case in couple} if probe else {}
        for case, trial in trials(tests, []):
            write(f"{tests.kind}/{case.name}.png", trial.face, trial.lipstick)
            if (file := wearers.get(case.name)) and (wearer := attempt(partial(Face.from_image, file), str(file), [])):
                write(f"{PART}/{case.name}.png", trial.face, fit(wearer))
    write_table(folder / "lipsticks.csv", rows)


def result_of(name: str, method: Method, key: str, face: Face, lipstick: Lipstick) -> Photo:
    """The method's picture of `face`. `key` is SET/CASE, under which results made elsewhere are found."""
    if not isinstance(method, Results):
        photo = Photo(checked_pixels(method(face, lipstick)), face._photo.space)
    elif key in method.files:
        photo = read_photo(method.files[key])
    else:
        raise LipshadeError(f"{str(method.folder)!r} has no picture {key}.png; every method must do every case")
    if photo.size != face._photo.size:
        raise LipshadeError(f"{name} gave {key} a size of {photo.size}, not the photo's {face._photo.size}")
    return photo
