-- The mean of the precision at each relevant document, which is 0 for one not retrieved. Its mean is MAP.
SELECT *, coalesce(list_sum(list_transform(relevant_ranks(grades, $min_grade), lambda rank, found: found / rank)), 0) / relevant AS measure
FROM ranking
