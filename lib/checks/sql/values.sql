-- What equals and fields compare. Plain text is the text that it is, and white space around a reply does not count.
SELECT row_key, reply AS output, part, not_an_object, subject.expected IS NOT NULL AS is_labelled,
       CASE WHEN is_a_reply THEN to_json(stripped(json_extract_string(label, '$'))) ELSE label END AS wanted,
       CASE
           WHEN NOT is_a_reply THEN part
           WHEN $path = '$' AND (NOT starts_with(coalesce(part::VARCHAR, ''), '"') OR stripped(reply) = json_extract_string(wanted, '$')) THEN to_json(stripped(reply))
           WHEN starts_with(part, '"') THEN to_json(stripped(json_extract_string(part, '$')))
           ELSE part
       END AS found
FROM (
    SELECT *, json_extract(expected, $expected) AS label,
           -- A label that is no object is for the answer, and not for the object around it.
           if($extracts AND $path = '$' AND NOT starts_with(label, '{'), unambiguous(strict_json(reply)), json_extract(value, $path)) AS part,
           coalesce(starts_with(label, '"') AND $path IN ('$', $answer_path), false) AS is_a_reply
    FROM subject
) AS subject
