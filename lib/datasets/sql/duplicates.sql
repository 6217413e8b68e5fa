-- Cases that another split has too, so that tuning on one split is tuning on both.
SELECT case_id AS id, twin_id, format('{} {} ({})', relation, twin_id, twin_split) AS reason,
       if_held_out(case_id, split) || if_held_out(twin_id, twin_split) AS held_out_ids
FROM twins
