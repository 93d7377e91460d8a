"""The words in which news reports harm, those who do it and those who suffer it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

_WORD = re.compile(r"\w+")


class Lexicon:
    """Named groups of words. A word ending in `*` is a stem, and `_` is a space or a hyphen."""

    def __init__(self, groups: Mapping[str, str]):
        choices = "|".join(f"(?P<{name}>{_pattern(words)})" for name, words in groups.items())
        self._entry = re.compile(rf"(?:{choices})\b", re.IGNORECASE)
        first_words = re.sub(r"_\S+", "", " ".join(groups.values()))
        # Trying the whole pattern at every word would take most of a refit's time.
        self._may_open = lru_cache(65_536)(re.compile(_pattern(first_words), re.I).fullmatch)
        self.count = lru_cache(32_768)(self._count)

    def find(self, text: str) -> Iterator[re.Match[str]]:
        """A match's `lastgroup` names its group."""
        end = 0
        for word in _WORD.finditer(text):
            is_new = self._may_open(word[0]) and word.start() >= end
            if is_new and (found := self._entry.match(text, word.start())):
                end = found.end()
                yield found

    def _count(self, text: str) -> Counter[str]:
        return Counter(str(found.lastgroup) for found in self.find(text))


def _pattern(words: str) -> str:
    return "|".join(word.replace("*", r"\w*").replace("_", "[ -]") for word in words.split())


HARMS = Lexicon(
    {
        "arrest": "arrest* rearrest* detain* detention* custody apprehended nabbed picked_up "
        "rounded_up handcuff* remand*",
        "prison": "jail* imprison* prison* incarcerat* behind_bars locked_up sentenced inmate*",
        "trial": "charged charges convict* prosecut* accused trial indict* sedition summoned "
        "interrogat* booked",
        "release": "released freed bail acquitted pardoned rescued",
        "killing": "kill* murder* assassinat* slain slaying* massacre* behead* shot_dead "
        "gunned_down lynch* extrajudicial",
        "execution": "executed execution* hanged death_penalty death_sentence* death_row",
        "death": "died dead death* bodies",
        "kidnapping": "kidnap* abduct* hostage* ransom* captive* captivity snatched",
        "disappearance": "disappear* missing vanished whereabouts incommunicado",
        "torture": "tortur* ill_treat* mistreat* electric_shock* electrocut* flogg* lashes "
        "solitary_confinement waterboard*",
        "violence": "beat beaten beating* assault* attack* injur* wounded shot stabbed brutal* "
        "violen* tear_gas rubber_bullet* poison*",
        "rape": "rape* raping sexual*",
        "pressure": "harass* threat* intimidat* raid* crackdown* persecut* repress* censor* "
        "banned deport* expelled exile* surveillance targeted abus*",
        "exploitation": "sacked fired dismiss* unpaid exploit* forced_labo* slave* traffick* "
        "discriminat*",
    }
)

DEEDS = frozenset({"arrest", "killing", "kidnapping", "disappearance", "torture", "violence"})
"""The harms that are the attack itself, and not its aftermath."""

ROLES = Lexicon(
    {
        "journalist": "journalis* photojournalist* reporter* editor editors correspondent* "
        "blogger* photographer* camera_man cameram* columnist* broadcaster* publisher* "
        "presenter* anchor cartoonist* freelance*",
        "media": "media newspaper* press radio tv television news website magazine",
        "defender": "activist* defender* campaigner* advocate* dissident* whistleblower* "
        "environmentalist* feminist*",
        "rights": "rights democracy freedom* civil_society amnesty",
        "unionist": "union unions unionist* labour labor syndicate",
        "worker": "worker* employee* staff strike* striking",
        "protester": "protest* demonstrat*",
        "opposition": "opposition critic critics",
        "writer": "writer* poet* author* artist* singer* rapper* filmmaker* academic* scholar* "
        "professor* student*",
        "lawyer": "lawyer* attorney* counsel",
        "official": "president minister* spokes* secretary director chief governor senator "
        "judge justice commissioner chair* ambassador rapporteur researcher",
        "relative": "wife husband son daughter father mother brother sister family",
        "victim": "victim* survivor*",
        "suspect": "suspect* killer* kidnapper* murderer* gang* mastermind* defendant*",
    }
)

ACTORS = Lexicon(
    {
        "police": "police* cops officers security_force* security_agen* security_service* "
        "intelligence guards",
        "army": "army military soldier* troops junta",
        "state": "government* authorities regime* ministry officials",
        "court": "court* judge* prosecutor* magistrate* tribunal*",
        "armed": "gunmen gunman militant* terroris* bandit* insurgent* rebel* jihadi* extremist* "
        "taliban isis islamic_state boko_haram qaeda shabaab cartel* armed_men armed_group*",
        "militia": "militia* paramilitar* vigilante* mercenar* thugs",
        "company": "compan* employer* management factory firm corporat* bosses",
        "criminal": "suspect* kidnapper* abductor* gang* mob assailant* attacker* boyfriend",
        "unknown": "unknown unidentified masked",
    }
)

GROUPS = Lexicon(
    {
        "journalists": "journalists reporters bloggers editors photographers media_workers",
        "defenders": "activists defenders campaigners",
        "critics": "dissidents critics lawyers",
        "unionists": "unionists union_leaders union_members",
        "workers": "workers employees labourers laborers teachers doctors nurses "
        "drivers farmers miners crew",
        "protesters": "protesters protestors demonstrators",
        "children": "children schoolchildren pupils minors boys teenagers",
        "girls": "girls schoolgirls",
        "women": "women",
        "students": "students",
        "prisoners": "prisoners detainees inmates hostages",
        "civilians": "civilians citizens residents villagers passengers migrants refugees "
        "asylum_seekers",
        "people": "people persons members supporters leaders men",
    }
)
