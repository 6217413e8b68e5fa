-- The sums behind a paired interval, overall and, if asked, by category.
-- The query that is put in has a row per case: now, before, and the share of each side's trials whose result is unknown.
-- The `worst` reading takes every unknown against the candidate, and `best` for it.
WITH differences AS (
    SELECT cluster, category,
           CASE $reading
               WHEN 'observed' THEN now - before
               WHEN 'best' THEN now + now_unknown - before
               WHEN 'worst' THEN now - coalesce(before + before_unknown, 1)
           END AS difference
    FROM ({measured})
    -- Holding up against a baseline that is not known is no evidence of anything.
    WHERE difference IS NOT NULL AND NOT ($reading = 'worst' AND coalesce(before_unknown, 1) = 1 AND difference >= 0)
),
clusters AS (
    SELECT NULL::VARCHAR AS category, count(*)::DOUBLE AS m, sum(difference) AS s, max(abs(difference)) AS largest
    FROM differences GROUP BY cluster
    UNION ALL
    SELECT category, count(*)::DOUBLE, sum(difference), max(abs(difference))
    FROM differences WHERE $by_category GROUP BY category, cluster
)
-- Rounded, because the order in which threads add up floats must not change a comparison's id.
SELECT category, count(*) AS clusters, sum(m * m) AS mm, round(fsum(s * s), 7) AS ss, round(fsum(s * m), 7) AS sm,
       sum(m) AS m, round(fsum(s), 7) AS s, greatest(max(largest), 1) AS largest
FROM clusters GROUP BY category
