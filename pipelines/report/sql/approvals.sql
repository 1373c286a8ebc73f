-- What became of each model's suggestions that editors decided on.
SELECT model, count(*) AS decided, count(*) FILTER (decision = 'approved' AND NOT is_edited) AS unchanged
FROM caption_reviews WHERE decision IN ('approved', 'rejected') AND NOT is_undone AND model NOTNULL GROUP BY 1 ORDER BY 1
