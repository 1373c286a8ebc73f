import io
import random
from pathlib import Path

import pytest

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.playlist_files import read_playlists

TRACKS = [(("50 Cent",), "In da Club"), (("Jay-Z", "Alicia Keys"), "Empire - Live"), (("311",), "Down")]
LINES = ["50 Cent - In da Club", "Jay-Z feat. Alicia Keys - Empire - Live", "311 - Down"]


def read(tmp_path, text):
    (tmp_path / "list.txt").write_text(text, encoding="utf-8")
    [playlist] = read_playlists(tmp_path / "list.txt")
    return playlist


@pytest.mark.parametrize(
    "form",
    [
        "{line}",
        "{n}. {line}",
        "0{n}) {line}\r\n",
        "{n} {line}",
        "{n} - {line}",
        "#{n}\t{line}",
        "• {line}",
        "0{n}:30 {line}",
        "{line} (3:45)",
    ],
)
def test_numbers_bullets_and_times_are_not_names(tmp_path, form):
    playlist = read(tmp_path, "\n".join(form.format(n=n, line=line) for n, line in enumerate(LINES, 1)))
    assert [(track.artists, track.title) for track in playlist.tracks] == TRACKS


@pytest.mark.parametrize("dash", [" – ", " — ", "\t", " -- "])
def test_any_dash_parts_the_artist_from_the_title(tmp_path, dash):
    playlist = read(tmp_path, "\n".join(line.replace(" - ", dash, 1) for line in LINES))
    assert [(track.artists, track.title) for track in playlist.tracks] == TRACKS


def test_a_line_above_is_the_title_and_one_between_is_skipped(tmp_path, warnings):
    playlist = read(tmp_path, "\n".join(["Road Trip", "", *LINES[:2], "Side B", LINES[2]]))
    assert (playlist.id, playlist.title, len(playlist.tracks)) == ("list", "Road Trip", 3)
    assert warnings.messages[0].endswith(": 5")


@pytest.mark.parametrize("text", ["", "Dear all,\nsee you\nsoon - bye\nAmber\n"])
def test_other_text_is_refused(tmp_path, text):
    with pytest.raises(LinernotesError, match="artist - title"):
        read(tmp_path, text)


def songs(path):
    [playlist] = read_playlists(path)
    return [(track.artist, track.title) for track in playlist.tracks]


@pytest.fixture(params=["file", "standard input"])
def paste(request, tmp_path, monkeypatch):
    def paste(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        (tmp_path / "list.txt").write_text(text, encoding="utf-8")
        return songs(tmp_path / "list.txt" if request.param == "file" else Path("-"))

    return paste


KNOWN = [
    ("Miles Davis", "So What"), ("50 Cent", "In da Club"), ("Ben E. King", "Stand by Me"), ("Prince", "1999"),
    ("Nujabes", "Feather"), ("Earth, Wind & Fire", "September"), ("Björk", "Jóga"), ("U2", "One"),
    ("Jay-Z", "99 Problems"), ("AC/DC", "T.N.T."), ("The Cure", "Friday I'm in Love"), ("D12", "My Band"),
    ("Daft Punk", "One More Time (Radio Edit)"), ("The Beatles", "Let It Be - Remastered 2009"),
    ("Trampled by Turtles", "Wait So Long"), ("10,000 Maniacs", "These Are Days"), ("Bon Iver", "Holocene"),
]  # fmt: skip
POSITIONS = [
    "",
    "{n}. ",
    "{n:02} ",
    "({n}) ",
    "#{n} ",
    "{n} - ",
    "{vinyl} ",
    "{vinyl}. ",
    "1-{n:02} ",
    "- ",
    "• ",
]
STARTS = [
    "",
    "",
    "{start} ",
    "[{start}] ",
    "{start} - ",
    "{start} - {end} ",
    "({start}–{end}) ",
    "0:{start} | ",
]
ENDS = ["", "", " {end}", " ({end})", " - {end}", "\t{end}", " [{start} - {end}]"]
NAMES = [
    "{artist} - {title}", "{title} - {artist}", "{title} — {artist}", "{artist} – {title}",
    "{title} by {artist}",
    '"{title}" by {artist}', "**{artist}** – *{title}*", "**{title}** by {artist}", '{artist} - “{title}”',
    "{artist}\t{title}", "{title}\t{artist}\tGreatest Hits", "{title} / {artist}", "{artist} | {title}",
]  # fmt: skip
HEADINGS = ["", "Tracklist:\n", "## Night Drive\n\n", "Sure! Here are some songs - enjoy:\n\n"]
FOOTERS = ["", "\nFollow us on Instagram - https://example.com/us", "\nEnjoy!", "\n© 2020 Night - Records"]


def test_known_tracks_in_random_mixtures_of_forms_are_read_back(paste):
    wrong = []
    for seed in range(200):
        rng = random.Random(seed)
        tracks = rng.sample(KNOWN, rng.randint(4, 9))
        marks = rng.sample([rng.choice(POSITIONS), rng.choice(STARTS)], 2)
        form = "".join([*marks, rng.choice(NAMES), rng.choice(ENDS), rng.choice(["\n", "\r\n", "\n\n"])])
        lines = [
            form.format(
                n=at + 1,
                vinyl=f"{'ABC'[at // 3]}{at % 3 + 1}",
                start=f"{4 * at:02}:00",
                end=f"{4 * at + 3}:59",
                artist=artist,
                title=title,
            )
            for at, (artist, title) in enumerate(tracks)
        ]
        text = rng.choice(HEADINGS) + "".join(lines) + rng.choice(FOOTERS)
        if paste(text) != tracks:
            wrong.append(text)
    assert not wrong


def test_a_name_that_looks_like_a_time_stays(paste):
    tracks = [("Jay-Z", "4:44"), ("D12", "My Band"), ("The Cure", "10:15 Saturday Night")]
    assert paste("\n".join(map(" - ".join, tracks))) == tracks


@pytest.mark.parametrize(
    "text", ["0:00 - Low Tide\n3:00 - Wires", "Ada – Shore\nA1 Low Tide\nA2 Wires\nB1 Sale"]
)
def test_titles_without_artists_are_refused(paste, text):
    with pytest.raises(LinernotesError, match="artist - title"):
        paste(text)


def test_only_real_doubt_is_reported(paste, warnings):
    paste("So What - Miles Davis\nNaima - John Coltrane\n")
    assert not warnings.messages
    assert paste("Low Tide - Ada Marsh\nWires - Tom Vale\n")[0] == ("Low Tide", "Ada Marsh")
    assert "assumed that 'Low Tide' is an artist" in warnings.text and '"Title - Artist"' in warnings.text


@pytest.mark.parametrize("label", ["{0} - {1}", "{1} - {0}"])
@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("mix.m3u", "#EXTINF:200,{label}\r/Music/{0}/{1}/01 {1}.m4a\r"),
        ("mix.pls", "File{n}=C:\\{0}\\{1}.mp3\nTitle{n}={label}\n"),
    ],
)
def test_paths_show_which_part_of_a_label_is_the_artist(tmp_path, warnings, name, entry, label):
    tracks = [("Ada Marsh", "Low Tide - Live"), ("Tom Vale", "Genesis")]
    entries = (entry.format(*each, n=n, label=label.format(*each)) for n, each in enumerate(tracks, 1))
    (tmp_path / name).write_text("".join(entries))
    assert songs(tmp_path / name) == tracks and not warnings.messages


def test_the_artists_of_a_home_show_which_part_is_the_artist(cli, tmp_path):
    (tmp_path / "old.csv").write_text("artist,title\nAda Marsh,Low Tide\nTom Vale,Drift\n")
    (tmp_path / "new.txt").write_text("Wires - Ada Marsh\nEmbers - Tom Vale\n")
    cli("import", tmp_path / "old.csv")
    cli("import", tmp_path / "new.txt")
    assert cli.sql("SELECT artist, count(*) FROM tracks GROUP BY 1 ORDER BY 1") == [
        ("Ada Marsh", 2),
        ("Tom Vale", 2),
    ]


@pytest.mark.parametrize(
    "form",
    [
        "Title - Artist\n§{title} - {artist}",
        "Title - Artist\n\n§{title} - {artist}",
        "#\tTitle\tAlbum\tArtist\n§{n}\t{title}\tShore\t{artist}",
        "Here you go:\n\n| # | Song | Artist |\n|---|---|---|\n§| {n} | **{title}** | {artist} |",
        "{title}\t\t3:0{n}\t{artist}\tShore\tFolk\t0",
        "{artist}\tShore\t{title}",
        "{title} - {artist}",
        "{title} by {artist}",
        '{n}. **"{title}"** by {artist} (1999) – a calm song, loved by many',
        '{n}. **{artist} – "{title}"**: calm - and slow',
        "{n}. **{title}** – {artist}: calm and slow",
        "{n}. **{artist} - {title}**\n   - A calm song, and a slow one.",
        "{n}. {artist} - {title}\n   A calm song, and a slow one.\n   Play it late.",
        "Various – Shore Songs\nTracklist\n§A{n}\t{artist} (2)–\t{title}\t3:0{n}",
        "DJ Eve @ Shore - 2020\n§0{n}. [0{n}:00] {artist} - {title} [SHORE MUSIC]\nw/ ID - ID",
        "{artist}: {title}",
        'Report\t\t\n§"{title}"\t"3:0{n}"\t"{artist}"',
        "曲名\tアーティスト\n§{title}\t{artist}",
        "\x1b[32m{n}. {artist} - \u200e{title}\x1b[0m",
        "{n}.{artist} -{title}",
        "{n}.00 {artist} - {title}",
        "{artist} - {title} (3'0{n})",
        "{n}m00s {artist} - {title}",
        "2024-05-01 9:0{n} pm {artist} - {title}",
        "{artist} - {title} ..... {n}:00",
        "{side} {artist} - {title}",
        "Side {side}: {artist} - {title}",
        "{n}\ufe0f\u20e3 {artist} - {title} 🔥",
        "- [x] {artist} ― {title} [Shore Music]",
        "{n:02} - {artist} - {title}.mp3",
        "{artist} - Shore - {n:02} - {title}",
        "{title} · {artist} · Shore",
        '{artist} "{title}"',
        '### {n}. "{title}," by {artist}.\nA calm song - play it late.',
        "{n}. ***{title}*** – {artist} (*Shore*, 1999)",
        "{n}. **{artist}** - {title}: a calm start",
        "{n}. **Song:** {title}\n   **Artist:** {artist}",
        "{n}\n{artist} - {title}\n3:45",
        "Format: Title - Artist\n§{title} - {artist}",
        "Artist - Album - Title\n§{artist} - Shore - {title}",
        "Track\tArtist\tTitle\n§{n}\t{artist}\t{title}§\n4 songs, 20 minutes",
        "title,artist\n§{title},{artist}",
        "Night Drive - 2024\nTracklist:\nPart 1 - Warm up\n§{artist} - {title}§\nTotal length - 45:10",
        "§{artist} - {title}§\n\nBuy it - bit.ly/a\nContact - me@example.com\nArtwork - Jo Wren",
        "§{artist} - {title}§\n\nGood night - and see you soon",
        "§{title} by {artist}§\n\nLet me know if you want more songs by them!",
    ],
)
def test_unknown_artists_are_read_as_sites_and_chats_write_them(paste, form):
    """A form is a track's line. `§` parts it from a heading before it, and from a footer after it."""
    tracks = [("Ada Marsh", title) for title in ("Low Tide", "Wires", "Embers")] + [("Tom Vale", "Drift")]
    heading, line, footer, *_ = [*form.split("§"), ""] if "§" in form else ("", form, "")
    lines = (
        line.format(n=n, side="AABC"[n - 1], artist=artist, title=title)
        for n, (artist, title) in enumerate(tracks, 1)
    )
    assert paste(heading + "\n".join(lines) + footer) == tracks


@pytest.mark.parametrize(
    "artists",
    [
        ["A Perfect Circle", "A Flock of Seagulls"],
        ["C. Tangana"] * 3,
        ["1 Giant Leap"] * 3,
        ["Total", "Blur"],
    ],
)
def test_names_that_look_like_positions_or_footers_stay(paste, artists):
    tracks = list(zip(artists, ("Low Tide", "Wires", "Embers"), strict=False))
    assert paste("\n".join(map(" - ".join, tracks))) == tracks


@pytest.mark.parametrize("form", ["{0} - {1}", "{1} - {0}"])
def test_dashes_and_quotes_inside_names_stay(paste, form):
    tracks = [
        ("Run–D.M.C.", "Christmas In Hollis"),
        ("Yann Tiersen", "Ker al Loch - Solo Piano"),
        ("Mozart", 'Sonata No. 16 "Facile": II. Andante'),
        ("Miles Davis", "So What"),
        ("John Coltrane", "Naima"),
    ]
    assert paste("\n".join(form.format(*track) for track in tracks)) == tracks


def test_a_known_artist_above_a_gap_is_no_heading(paste):
    assert len(paste("Adele - Hello\n\nQueen - Innuendo\nBlur - Song 2\nOasis - Whatever")) == 4


@pytest.mark.parametrize("header", ["Heiti\tFlytjandi\tTími", "Tune\tAct\tAlbum"])
def test_an_unknown_header_is_refused(paste, header):
    with pytest.raises(LinernotesError, match=r"is unknown.*artist and track_title"):
        paste(f"{header}\nNeon\tEve\t215\nDusk\tEve\t187\n")


def test_an_album_before_the_title_is_told_apart_or_reported(paste, warnings):
    rows = "Miles Davis\tKind of Blue\t{}So What\nJohn Coltrane\tGiant Steps\t{}Naima\n"
    assert paste(rows.format("1\t", "6\t")) == [("Miles Davis", "So What"), ("John Coltrane", "Naima")]
    assert not warnings.messages
    paste(rows.format("", ""))
    assert "assumed that 'Kind of Blue' is a title, not an album" in warnings.text


def test_a_setlist_is_by_the_artist_in_its_heading(paste, warnings):
    found = paste("Radiohead Setlist at Roundhouse\n1. Lucky\n2. Airbag\nEncore:\n3. Creep")
    assert found == [("Radiohead", title) for title in ("Lucky", "Airbag", "Creep")]
    assert "assumed that all the titles are by 'Radiohead'" in warnings.text


@pytest.mark.parametrize(
    "entry",
    [
        "#EXTINF:9,0{n}. {artist} - {title}\n{n}.mp3",
        "#EXTINF:9,{artist} - {title}.mp3\n#EXTVDJ:<time>21:02</time>\n{n}.mp3",
        "#EXTINF:9,0{n} - {title}\n/Music/{artist}/Shore/CD1/0{n} {title}.mp3",
        "#EXTVDJ:<artist>{artist}</artist><title>{title}</title>\nhttp://127.0.0.1/{n}",
        "/Music/{title} - {artist}.mp3",
        "/Music/A{n} {artist} - {title}.mp3",
        "/Music/{artist} - Shore - 0{n} - {title}.mp3",
    ],
)
def test_labels_and_file_names_lose_their_positions(tmp_path, entry):
    tracks = [("Miles Davis", "So What"), ("John Coltrane", "Naima")]
    entries = (entry.format(n=n, artist=artist, title=title) for n, (artist, title) in enumerate(tracks, 1))
    (tmp_path / "mix.m3u").write_text("\n".join(entries))
    assert songs(tmp_path / "mix.m3u") == tracks
