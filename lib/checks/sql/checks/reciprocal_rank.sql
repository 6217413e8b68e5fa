-- One over the rank of the first relevant document. Its mean is MRR.
SELECT *, coalesce(1 / relevant_ranks(grades, $min_grade)[1], 0) AS measure FROM ranking
