-- Cases, other than duplicates, whose question is worded almost like one in another split.
SELECT own.case_id AS id, twin_id, round(similarity, 3) AS similarity,
       format('its question is {:.0f}% like that of {} ({})', similarity * 100, twin_id, twin.split) AS reason,
       if_held_out(own.case_id, own.split) || if_held_out(twin_id, twin.split) AS held_out_ids
FROM lookalikes JOIN asked AS own USING (case_id) JOIN asked AS twin ON twin.case_id = twin_id
WHERE own.case_id NOT IN (SELECT case_id FROM twins)
