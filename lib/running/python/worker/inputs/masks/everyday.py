"""Words that are names of people or places too, but that code and prose use all the time."""

from __future__ import annotations

import builtins
import keyword

_WORDS = """
january february march april may june july august september october november december
jan feb mar apr jun jul aug sep oct nov dec monday tuesday wednesday thursday friday saturday sunday
mon tue wed thu fri sat sun day days week weeks month year spring summer autumn fall winter
black white gray grey red green blue brown orange pink purple gold silver olive coral navy tan violet ivory
north south east west left right top bottom center middle upper lower high low long short small little large big
young old new good best better early late first last next full free fair true real major minor main
the and but not are was will can has had her his him she you our than then here more most much many some one two
mark bill grant chase hope joy page price sale sales cash cost rich case cases key keys field fields file files
lane hill wood woods forest tree bush stone rock rose lake river park street bridge church house hall ward wells
bell ball bird fox king cook baker hunter miller weaver wise love law lead root roots seed sharp strong swift
ray rob drew don dean guy art pat sue ted nan van von del den der lin log sin cos min max mean median mode std var
admin user users guest test tests demo data sample example default system other others total count number value
values name names email phone address city state country region group team staff member customer client owner
index column columns row rows table frame series array object string text date time level label title type kind
model train score result results report summary figure plot line bar box grid head tail join merge sort drop read
load save write path folder code note notes item items order orders step stage start end size shape rate rank
pandas numpy python json csv yes add carry colon dot general hence job less math reason skip star tab trace unique
alpha beta gamma delta theta sigma rand cross handy ever mat con worth press link doc meta toy male female author
chance media branch roll pace shade bright echo ridge lat lon lim val gauge friend
"""

EVERYDAY_WORDS = frozenset([*_WORDS.split(), *map(str.lower, [*dir(builtins), *keyword.kwlist])])
