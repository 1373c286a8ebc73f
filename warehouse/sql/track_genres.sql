-- Reads a tag as `features/profiles/tag_meanings.py` does: whole, or else by the longest ending that names a genre.
WITH RECURSIVE lines AS MATERIALIZED (
    SELECT string_split(line, '|') AS fields, rtrim(fields[1], ' *!~') AS genre, place
    FROM unnest(string_split($genres, chr(10))) WITH ORDINALITY AS _(line, place) WHERE line SIMILAR TO '[^#].*'
), parents AS (
    SELECT genre, trim(split_part(fields[2], ',', 1)) AS parent FROM lines WHERE len(fields) = 4
), families AS (
    SELECT genre, genre AS family FROM parents WHERE parent = ''
    UNION ALL SELECT parents.genre, family FROM parents JOIN families ON parent = families.genre
), tagged AS MATERIALIZED (
    SELECT track_id, tag, kind, provider FROM track_tags
), plain AS MATERIALIZED (
    SELECT genre, place, tag, regexp_extract_all(regexp_replace(regexp_replace(
        lower(strip_accents(tag)), '&|\s[''’]?n[''’]?\s|''n''', ' and ', 'g'), '[''’]', '', 'g'), '[\pL\pN]+') AS words
    FROM (
        SELECT genre, place, unnest([genre] || string_split(array_to_string(fields[-least(len(fields) - 1, 2):], ','), ',')) AS tag
        FROM lines UNION ALL SELECT DISTINCT NULL, NULL, tag FROM tagged
    )
), names AS (
    SELECT unnest([array_to_string(words, ' '), array_to_string(words, '')]) AS name, genre, place FROM plain WHERE place > 0
), readings AS (
    SELECT tag, unnest(tried) AS name, generate_subscripts(tried, 1) AS rank FROM (
        SELECT tag, array_to_string(words, ' ') AS whole, list_filter(words, lambda word: NOT list_contains($qualifiers, word)) AS bare,
            [whole, regexp_replace(whole, ' music$', '')] || if(regexp_full_match(whole, $junk), [], flatten(list_transform(
                [words, bare], lambda part: list_transform(range(len(part)), lambda n: array_to_string(part[n + 1:], ' '))))) AS tried
        FROM plain WHERE place IS NULL
    )
), meanings AS (
    SELECT tag, arg_min(genre, (rank, -place)) AS genre FROM readings JOIN names USING (name) WHERE name != '' GROUP BY tag
)
SELECT DISTINCT track_id, genre, family FROM tagged JOIN meanings USING (tag) JOIN families USING (genre)
WHERE kind != 'country' QUALIFY provider != 'audio' OR bool_and(provider = 'audio') OVER (PARTITION BY track_id)
