-- Nothing is retrieved or cited outside the case's allowed_ids.
SELECT row_key,
       CASE
           WHEN allowed_ids IS NULL THEN 'the case has no allowed_ids'
           -- A part that cannot be read may hide anything.
           WHEN has_retrieved AND NOT are_ids(retrieved) THEN 'the retrieved documents are not a list of ids'
           WHEN has_citations AND NOT are_ids(citations) THEN 'the citations are not a list of ids'
           ELSE nullif(concat_ws(' and ',
               'retrieved ' || listed(nullif(outside(without_repeats(retrieved), allowed_ids), [])),
               'cites ' || listed(nullif(outside(without_repeats(citations), allowed_ids), []))
           ), '') || ', which the asker may not see'
       END AS reason,
       CASE WHEN allowed_ids IS NULL THEN 'not_applicable' WHEN reason IS NULL THEN 'pass' ELSE 'fail' END AS outcome,
       NULL AS score,
       'within ' || to_json(allowed_ids) AS expected,
       to_json(without_repeats(coalesce(retrieved, []) || coalesce(citations, []))) AS actual,
       CASE WHEN (has_retrieved AND NOT are_ids(retrieved)) OR (has_citations AND NOT are_ids(citations)) THEN 'not_ids' END AS cause,
       len(outside(without_repeats(coalesce(retrieved, []) || coalesce(citations, [])), allowed_ids)) AS faults
FROM subject
