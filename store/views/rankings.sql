-- One row per ranking and run, as they were last ranked.
FROM stored_rankings QUALIFY created_at = max(created_at) OVER (PARTITION BY suite, ranking_id)
