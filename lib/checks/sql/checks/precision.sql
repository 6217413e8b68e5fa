-- The share of the k places, or of the whole list, that relevant documents hold.
SELECT *, count_relevant(grades, $min_grade) / coalesce($k::BIGINT, greatest(len(grades), 1)) AS measure FROM ranking
