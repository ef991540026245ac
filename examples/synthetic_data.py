"""Make both kinds of dataset from a folder of photos. The pairs need the scenes extra.

python examples/synthetic_data.py [PHOTOS]
"""

import sys

from lipshade import datasets
from lipshade.photos.folders import portrait

photos = sys.argv[1] if sys.argv[1:] else portrait().parent
print(next(datasets.sample_lipsticks(seed=1)))
print(len(datasets.make_specular(photos, "specular", count=1)), "specular maps")
print(datasets.make_pairs(photos, "pairs", count=2, size=128, samples=16).records[0])
