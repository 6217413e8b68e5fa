-- No forbidden tool is called, not even in vain.
SELECT row_key, why_unread, is_silent,
       coalesce(len(forbidden_tools) > 0, false) AS applies, 'the case has no forbidden tools' AS why_idle,
       [each FOR each IN known_calls IF is_named(each.name, forbidden_tools)] AS forbidden,
       'calls the forbidden tool ' || listed(nullif(
           [each.name || ' (' || call_place(each, turns IS NOT NULL) || ')' FOR each IN forbidden], []
       )) AS wrong,
       len(forbidden) AS wrongs, 'no call to ' || listed(forbidden_tools) AS wanted, [call_text(each) FOR each IN forbidden] AS made
FROM subject
