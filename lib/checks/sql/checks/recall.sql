-- The share of the relevant documents that were retrieved.
SELECT *, count_relevant(grades, $min_grade) / relevant AS measure FROM ranking
