-- The list's discounted gain over that of the best order. As in trec_eval, every grade above 0 is a gain, whatever min_grade.
SELECT *, discounted_gain(grades) / discounted_gain(top(list_reverse_sort(judged_grades), $k)) AS measure FROM ranking
