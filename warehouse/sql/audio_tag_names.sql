-- The Million Song Dataset's 50 commonest tags, in the order of msd-vgg's outputs.
SELECT position, tag, string_split_regex(lower(tag), '[ -]') AS words
FROM (
    SELECT unnest(range(1, 51)) AS position, unnest([
        'rock', 'pop', 'alternative', 'indie', 'electronic', 'female vocalists', 'dance', '00s',
        'alternative rock', 'jazz', 'beautiful', 'metal', 'chillout', 'male vocalists', 'classic rock',
        'soul', 'indie rock', 'Mellow', 'electronica', '80s', 'folk', '90s', 'chill', 'instrumental',
        'punk', 'oldies', 'blues', 'hard rock', 'ambient', 'acoustic', 'experimental', 'female vocalist',
        'guitar', 'Hip-Hop', '70s', 'party', 'country', 'easy listening', 'sexy', 'catchy', 'funk',
        'electro', 'heavy metal', 'Progressive rock', '60s', 'rnb', 'indie pop', 'sad', 'House', 'happy'
    ]) AS tag
)
