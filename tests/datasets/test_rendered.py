import pickle

import numpy as np
import pytest
from helpers import delta_e, lip_colour, needs
from PIL import Image

from lipshade import Face, Light, LipshadeError, Lipstick, render
from lipshade.catalogs.products import Product
from lipshade.datasets import RenderedPairs
from lipshade.lipstick import SCALARS

torch = needs("torch", "torch")
pytestmark = pytest.mark.filterwarnings("ignore:another photo is used", "ignore:This DataLoader will create")


def attributes(batch):
    return {name: batch[name] for name in ("color", *SCALARS)}


def first_batch(pairs, **options):
    return next(iter(torch.utils.data.DataLoader(pairs, len(pairs), **options)))


@pytest.mark.parametrize(("crop", "size"), [(True, (64, 32)), (False, (96, 128))])
def test_a_pair_differs_only_under_its_mask_and_as_the_whole_photos_render_does(photos, crop, size):
    item = RenderedPairs(photos, crop=crop, size=size, finishes=["matte"], seed=3)[0]
    assert item["bare"].shape == item["worn"].shape == (3, size[1], size[0]) and item["mask"].shape[0] == 1
    near = torch.nn.functional.max_pool2d(item["mask"], 7, 1, 3)[0] > 0
    assert (item["worn"] - item["bare"])[:, ~near].abs().max() < 1 / 255
    face = Face.from_image(photos / item["photo"])
    whole = render(face, Lipstick(item["color"].tolist(), item["finish"], opacity=1))
    lips = item["mask"][0] > 0.9
    errors = [delta_e(255 * item[name][:, lips].mean(1).numpy(), lip_colour(whole, face)) for name in ("worn", "bare")]
    assert errors[0] < 3 and errors[1] > 8


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_give_the_batches_that_one_process_does(photos, start):
    if start not in torch.multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {start}")
    pairs = RenderedPairs(photos, 4, size=(32, 16))
    expected = first_batch(pairs)
    loader = torch.utils.data.DataLoader(pairs, 2, num_workers=1 + (start == "fork"), multiprocessing_context=start)
    batches = list(loader)
    for name in "bare", "worn", "mask", "color", "opacity":
        assert torch.allclose(torch.cat([batch[name] for batch in batches]), expected[name], atol=1e-4)
    assert len(batches[0]["mouths"]) == 2 and len(pickle.dumps(pairs)) < 20_000


def test_a_batchs_labels_render_its_pictures(photos):
    batch = first_batch(RenderedPairs(photos, 6, size=(32, 16)))
    assert len(batch["color"].unique(dim=0)) == 6
    for light in None, Light(**batch["lighting"]):
        again = render(batch["mouths"], attributes(batch), light=light).permute(0, 3, 1, 2)
        assert torch.allclose(again, batch["worn"], atol=2e-3)


def test_the_seed_and_the_catalogue_choose_the_shades(photos):
    blues = [Product(Lipstick((0.1, 0.1, 0.7 + n / 100), "matte"), True, {}) for n in range(5)]
    first, again, other = (
        first_batch(RenderedPairs(photos, 20, size=(16, 8), catalog=blues, seed=n)) for n in (0, 0, 1)
    )
    assert torch.equal(first["worn"], again["worn"]) and not torch.equal(first["color"], other["color"])
    assert 5 <= ((first["color"] - torch.tensor([0.1, 0.1, 0.72])).abs().amax(1) < 0.06).sum() <= 15  # half of 20


def test_a_photo_without_lips_is_named_once_and_replaced(photos, tmp_path):
    pairs = RenderedPairs(photos, 8, size=(16, 8))
    with pytest.warns(UserWarning, match="another photo") as warned:
        assert {item["photo"] for item in pairs} == {"a.JPG", "b.png"}
    assert sorted(name for x in warned for name in ("broken", "wall") if name in str(x.message)) == ["broken", "wall"]
    Image.fromarray(np.zeros((64, 64, 3), np.uint8)).save(tmp_path / "wall.png")
    with pytest.raises(LipshadeError, match="none of the 1 photos"):
        RenderedPairs(tmp_path)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"size": 128}, "a width and a height"), ({"count": 0}, "count"), ({"finishes": ["glos"]}, "gloss")],
)
def test_bad_settings_are_refused_before_any_worker_starts(photos, options, message):
    with pytest.raises(LipshadeError, match=message):
        RenderedPairs(photos, **options)
