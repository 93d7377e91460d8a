"""The kinds of words that tell a report of a protest from talk about one, or from other news."""

import re

_GROUPS = {
    "protest": r"protest(?:s|ed|ing)?|demonstrat(?:ions?|ed|ing)|walk-?outs?|sit-ins?|die-ins?"
    r"|picket\w*|vigils?|civil disobedience",
    "protesters": r"protest[eo]rs?|demonstrators?|marchers?|picketers?|strikers|rally-?goers"
    r"|rioters?",
    "rally": r"rall(?:y|ies|ied|ying)",
    "march": r"(?-i:march)(?:e[sd]|ing)?|(?-i:March)(?:e[sd]| for| on| against)|[’']s March",
    "strike": r"on strike|strike action|general strike|hunger strike|striking \w+s|walked off",
    "gathered": r"gathered|marched|rallied|protested|demonstrated|picketed|assembled|converged"
    r"|took to the streets?|turned out|walked out|staged|descended|flooded|thronged|massed|lined"
    r"|packed|filled|showed up",
    "acted": r"chant\w*|block(?:ed|ing)|signs|placards?|banners?|shout\w+|wav(?:ed|ing)"
    r"|kne(?:lt|eled)"
    r"|occup(?:ied|ying)|interrupt\w+|disrupt\w+|heckl\w+|megaphone|bullhorn|toppled|stormed",
    "clash": r"tear[ -]?gas\w*|pepper[ -]spray\w*|riot\w*|clash\w*|arrest\w*|dispers\w+|loot\w+"
    r"|rubber bullets|water cannons?|barricades?|curfew|unrest|scuffl\w+",
    "crowd": r"crowds?|activists|organi[sz]ers?|participants|attendees",
    "outdoors": r"outside|in front of|downtown|streets?|square|park|plaza|steps|city hall|capitol"
    r"|statehouse|courthouse|campus|highway|bridge|intersection|sidewalk",
    "counter": r"counter-? ?(?:protest|demonstrat|rall)\w*"
    r"|rival (?:protest|demonstrat|rall|group)\w*"
    r"|du?el+ing|opposing (?:groups|sides|protest\w*)|antifa|anti-fascists?",
    "elsewhere": r"across the (?:country|nation|world|state|U\.S)|nationwide|cities|elsewhere"
    r"|around the (?:country|nation|world)|similar",
    "again": r"(?:second|third|fourth|fifth|sixth|\w+th|another) (?:straight |consecutive )?"
    r"(?:night|day|week|weekend)|overnight|(?:days|nights|weeks|months) of",
    "bygone": r"years? ago|last (?:year|summer|fall|spring)|anniversary|decades?|history"
    r"|(?:in|of|since) (?:19|20)[0-9]{2}",
    "expected": r"expect\w*|plan(?:s|ned|ning)?|scheduled|will|upcoming|permit",
    "cancelled": r"cancel+ed|called off|postponed",
    "campaign": r"campaign\w*|candidates?|nominee|voters|primary|re-?election|supporters|polls?",
    "market": r"stocks?|shares|investors|index|dow|nasdaq|markets?|prices|earnings|bonds?|traders",
    "sport": r"innings?|coach|season|playoffs?|touchdowns?|halftime|tournament|scored|league|game",
    "opinion": r"(?-i:I)|we|you|our|should",
    "said": r"said|says|told|tweeted|wrote",
    "caption": r"getty|photo|reuters\)|/reuters|reuters/|caption|pic\.twitter|/ap|afp",
}
_WORDING = re.compile(
    r"(?:\b|(?=[’'/]))(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _GROUPS.items())
    + r")(?!\w)",
    re.IGNORECASE,
)
GROUPS = tuple(_GROUPS)
GATHERING = frozenset({"protest", "protesters", "rally", "march", "strike", "counter"})
SCENE = frozenset({"gathered", "acted", "clash", "crowd", "outdoors"})


def wording_of(text: str) -> frozenset[str]:
    """The groups that have a word in the text."""
    groups = {found.lastgroup or "" for found in _WORDING.finditer(text)}
    if re.search(r"\b(?:marched|rallied|protested|demonstrated|picketed)\b", text):
        groups.add("gathered")
    return frozenset(groups)
