"""Make each kind of dataset from a folder of photos. Traced pairs need the scenes extra, and rendered ones need torch.

python examples/synthetic_data.py [PHOTOS]
"""

import sys
from importlib.util import find_spec
from pathlib import Path

from matplotlib.cbook import get_sample_data

from lipshade import datasets

PORTRAIT = get_sample_data("grace_hopper.jpg", asfileobj=False)

photos = sys.argv[1] if sys.argv[1:] else Path(PORTRAIT).parent
print(next(datasets.sample_lipsticks(seed=1)))
print(len(datasets.make_specular(photos, "specular", count=1)), "specular maps")
print(datasets.make_pairs(photos, "pairs", count=2, size=128, samples=16).records[0])

if find_spec("torch"):
    from torch.utils.data import DataLoader

    batch = next(iter(DataLoader(datasets.RenderedPairs(photos, count=1000), batch_size=4)))
    print({name: tuple(batch[name].shape) for name in ("bare", "worn", "mask", "color", "roughness")})
