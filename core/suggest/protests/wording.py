"""The kinds of words that tell a report of a protest from talk about one, or from other news."""

import re

_GROUPS = {
    "protest": r"protest(?:s|ed|ing)?|demonstrat(?:ions?|ed|ing)|walk[ -]?outs?|sit-ins?|die-ins?"
    r"|picket\w*|vigils?|civil disobedience",
    "protesters": r"protest[eo]rs?|demonstrators?|marchers?|picketers?|strikers|rally-?goers"
    r"|rioters?",
    "rally": r"rall(?:y|ies|ied|ying)",
    "march": r"(?-i:march)(?:e[sd]|ing)?|(?-i:March)(?:e[sd]| for| on| against)|[’']s March",
    "strike": r"on strike|[a-z]+-day strike|strike action|general strike|hunger strike"
    r"|striking \w+s|walked off",
    "gathered": r"gathered|assembled|converged"
    r"|took to the streets?|turned out|walked out|staged|descended|flooded|thronged|massed|lined"
    r"|packed|filled|showed up|came together|stood outside",
    "acted": r"chant\w*|block(?:ed|ing)|signs|placards?|banners?|shout\w+|wav(?:ed|ing)"
    r"|kne(?:lt|eled)"
    r"|occup(?:ied|ying)|interrupt\w+|disrupt\w+|heckl\w+|megaphone|bullhorn|toppled|stormed",
    "clash": r"tear[ -]?gas\w*|pepper[ -]spray\w*|riot\w*|clash\w*|arrest\w*|dispers\w+|loot\w+"
    r"|rubber bullets|water cannons?|barricades?|curfew|unrest|scuffl\w+",
    "cause": r"demand\w*|oppos(?:e|ed|ing|ition to)|urg(?:e|ed|ing)|call(?:ed|ing)? (?:for|on)"
    r"|against|support (?:of|for)|solidarity|denounc\w+|condemn\w*|asking",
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
    "festive": r"parade|festival|fundrais\w+|charity|homecoming|pep|5k|races|concerts?|fans"
    r"|cheerleaders?|spectators|runners|riders|open house",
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
_ALSO_GATHERED = re.compile(r"\b(?:marched|rallied|protested|demonstrated|picketed)\b")
GROUPS = tuple(_GROUPS)
GATHERING = frozenset({"protest", "protesters", "rally", "march", "strike", "counter"})
SCENE = frozenset({"gathered", "acted", "clash", "crowd", "outdoors"})


def wording_of(text: str) -> frozenset[str]:
    """The groups that have a word in the text."""
    groups = {found.lastgroup or "" for found in _WORDING.finditer(text)}
    if _ALSO_GATHERED.search(text):
        groups.add("gathered")
    return frozenset(groups)


def may_tell_of_protest(wording: frozenset[str]) -> bool:
    """A local story may tell of people, signs and City Hall, and never call it a protest."""
    if wording & {"protest", "protesters", "strike"}:
        return True
    is_described = {"gathered", "acted"} <= wording or {"gathered", "cause", "outdoors"} <= wording
    return is_described or bool(wording & GATHERING and wording & SCENE)


def tells_of_protest(wording: frozenset[str]) -> bool:
    """Of one sentence. A rally with no cause may be a candidate's, or the market's."""
    is_for_a_cause = "cause" in wording and bool(wording & {"rally", "march", "gathered"})
    return is_for_a_cause or bool(wording & {"protest", "protesters", "counter", "strike"})
