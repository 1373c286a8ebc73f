"""The terms on which a text and a playlist can agree: plain words, and the lexicon's facts."""

from statistics import mean

from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.vocabulary import decades_in, plain, vocabulary

Terms = dict[str, float]
"""Each term, such as "word:piano" or "fact:jazz", with how far it holds, from 0 to 1."""

_WEIGHT_OF_A_TRACK_TITLE = 0.1


def words_of(text: str) -> list[str]:
    """The text's plain words, without a plural's s."""
    return [word.removesuffix("s") if len(word) > 3 else word for word in plain(text).split()]


def query_terms(text: str) -> dict[str, list[str]]:
    """A query's terms, by kind. "Rainy sunday jazz" has the fact jazz, and the moods rainy day and sunday."""
    known, words = vocabulary(), plain(text)
    facts = [
        *(known.spellings[said] for said in known.said_genres.findall(known.idioms.sub(" ", words))),
        *(known.origins[said] for said in known.said_origins.findall(words)),
        *decades_in(words),
        *(
            name
            for name, theme in known.themes.items()
            if theme.is_said_in(words) or name.lower() in words.split()
        ),
    ]
    moods = [name for name, each in (known.feels | known.occasions).items() if each.is_said_in(words)]
    kinds = {"word": words_of(text), "fact": facts, "mood": moods, "said": words_of(text)}
    return {kind: [f"{kind}:{name}" for name in dict.fromkeys(names)] for kind, names in kinds.items()}


def playlist_terms(profile: Profile, caption: str) -> Terms:
    terms: Terms = {}
    facts = [*profile.genres, *profile.decades, *profile.origins, *profile.themes]
    for title in profile.sample_titles:
        for word in set(words_of(title)):
            terms[f"word:{word}"] = min(1, terms.get(f"word:{word}", 0) + _WEIGHT_OF_A_TRACK_TITLE)
    for fact in (*facts, *profile.feel, *profile.occasions, *profile.artists):
        # One track is enough for a playlist to be found by an artist's name.
        weight = fact.share**0.5 if fact.basis == "credits" else fact.share
        for word in words_of(fact.name):
            terms[f"word:{word}"] = max(terms.get(f"word:{word}", 0), weight)
    terms |= {f"fact:{fact.name}": fact.share for fact in facts}
    terms |= {f"mood:{fact.name}": fact.share for fact in profile.feel}
    for name, occasion in vocabulary().occasions.items():
        suited = mean([profile.share("feel", feel) for feel in occasion.suits] or [0])
        if share := max(suited, profile.share("occasions", name)):
            terms[f"mood:{name}"] = share
    return terms | {f"said:{word}": 1 for word in words_of(caption)}
