"""Read the lipstick in one photo, and wear it in another.

python examples/copy_a_look.py [ADVERT ME]
"""

import sys

import lipshade
from lipshade.photos.folders import portrait

advert, me = sys.argv[1:] or (lipshade.render(portrait(), {"color": "#8e1b3c", "opacity": 1}), portrait())
lipstick = lipshade.fit(advert)
print(lipstick)
lipshade.save(lipshade.render(me, lipstick), "copied.jpg")
