"""Each wording says only what its heading and its slots give it."""

from importlib.resources import files
from itertools import product
from random import Random

import pytest

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.models.captioners.checking.claims import Support
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.models.captioners.composing import filling
from linernotes.models.captioners.composing.filling import Filler
from linernotes.models.captioners.composing.subject import LED, SOLO, Subject
from linernotes.models.captioners.composing.wording import Needs, wordings
from tests.models.music import ARTISTS

FOLDER = files("linernotes.models.captioners.composing") / "wordings"
ADJECTIVES = ("salty", "wiry", "woolly", "glassy", "reedy", "chalky")
RANGE = ("fado", "polka", "klezmer")
FOR_SLOTS = {"era": "1970s", "decade": "1970s", "origin": "Greek", "mood": "dreamy", "for": "wedding"}


def playlist_with(names, mix, slots):
    """A playlist that has just these facts, and one for each slot."""
    known = vocabulary()
    count = 3 if "g3" in slots else 2 if "g2" in slots else int("genre" in slots)
    whole = [name for name in names if name in known.genres]
    strands = mix or (RANGE[:count] if count > 1 else whole[:1] or RANGE[:count])
    shares = {each: 1 / len(strands) for name in strands for each in known.lineage(name)}
    shares |= {each: 1 for name in whole for each in known.lineage(name)}
    names = {
        *names,
        *(
            FOR_SLOTS[slot]
            for slot in slots & FOR_SLOTS.keys()
            if slot not in ("era", "decade") or not any(n[:4].isdigit() for n in names)
        ),
    }
    names |= {feel for name in shares if shares[name] == 1 for feel in known.feels_of(name)}
    names |= {name for name, feel in known.feels.items() if names & {*feel.moods}}

    def facts(chosen):
        return [
            Fact(name, shares.get(name, 1), round(60 * shares.get(name, 1)), 60, "tags") for name in chosen
        ]

    top = 1 if SOLO in names else 0.5 if LED in names else 0.1
    return PlaylistInputs(
        profile=Profile(
            60,
            genres=facts(shares),
            strands=facts(strands),
            decades=facts(name for name in names if name[:4].isdigit()),
            origins=facts(names & {*known.origins.values()}),
            themes=facts(names & known.themes.keys()),
            feel=facts(names & known.feels.keys()),
            occasions=facts(names & known.occasions.keys()),
            artists=[Fact(name, 0.1 if at else top, 6, 60, "credits") for at, name in enumerate(ARTISTS)],
            lead_artists=ARTISTS,
            lead_sounds=[f"{word} songs" for word in ADJECTIVES],
            lead_traits=["; ".join(sorted({*shares, *names}))] * len(ARTISTS),
            sample_artists=ARTISTS[:1] * 2,
            sample_titles=["Take One", "Take Two"],
            track_titles=["Take One", "Take Two"],
        )
    )


def faults_of(wording):
    eras = [name for group in wording.needs.facts for name in group if name[:4].isdigit()]
    for names in product(*wording.needs.facts):
        playlist = playlist_with([*names, *eras], wording.needs.mix, wording.slots)
        subject = Subject(playlist)
        filler, sureness = Filler(subject, Random(0)), subject.sureness(wording.needs)
        if not (filled := sureness and (fit := filler.fit(wording, sureness)) and filler.fill(fit)):
            yield "has an unknown fact, or a slot that cannot be filled"
            continue
        for claim in FactCheck().in_text(filled.text, playlist.profile, wording.part):
            if claim.support is not Support.SUPPORTED and not claim.is_denied:
                yield f"claims the {claim.kind} {claim.name!r}"


@pytest.mark.parametrize("name", sorted(file.name for file in FOLDER.iterdir() if file.name != "README.txt"))
def test_each_wording_says_only_what_it_needs(name, monkeypatch):
    monkeypatch.setattr(filling, "_sound", lambda artist, *_: artist.sound)  # one that claims no genre
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    own = {Needs.parse(line[1:-1]) for line in lines if line.startswith("[")}
    texts = {line[2:] for line in lines}
    checked = [each for needs in own for each in wordings().by_needs[needs] if each.text in texts]
    faults = [f"{each.text}: {fault}" for each in checked for fault in dict.fromkeys(faults_of(each))]
    assert checked and not faults, "\n".join(faults)
    assert not [
        line for line in lines if line and line[:2] not in ("T ", "D ", "P ", "# ") and line[0] != "["
    ]
