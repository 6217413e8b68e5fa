-- What becomes of each row of `incoming`. Only hashes are joined, so that long texts cost no memory.
CREATE OR REPLACE TEMP MACRO measures(e) AS hash((
    e.timestamp::TIMESTAMP, e.app_version, e.model, e.index_version, e.category, e.status, e.completed,
    e.latency_ms, e.input_tokens, e.output_tokens, e.cost, e.retries, e.feedback, e.consent
)::TEXT);

CREATE OR REPLACE TEMP TABLE sent AS
SELECT position, md5_number(id_hash(id)) AS key, measures(e) AS measures, text_hash, prompt_version,
       if(user_hash IS NULL, NULL, hash(user_hash)) AS person,
       timestamp::DATE::TEXT <= getvariable('expired_through') AS has_expired
FROM incoming AS e;

CREATE OR REPLACE TEMP TABLE erased AS
SELECT key FROM sent SEMI JOIN (SELECT md5_number(unnest(events)) AS key FROM erasures) USING (key)
UNION
SELECT md5_number(id_hash(id)) FROM incoming JOIN erasures ON person = person_of(user_hash) WHERE timestamp <= erased_at;

-- The event that each id stands for: the stored one, else the first that was sent.
CREATE OR REPLACE TEMP TABLE standing AS
SELECT key, NULL::BIGINT AS position, measures(e) AS measures, NULL::BIGINT AS text_hash, prompt_version,
       -- Hashes under different keys say nothing about whether the user is the same.
       if(user_hash IS NULL OR ingest_id NOT IN (FROM same_key), NULL, hash(user_hash)) AS person
FROM (FROM (SELECT *, md5_number(id_hash(id)) AS key FROM stored) SEMI JOIN sent USING (key)) AS e;

INSERT INTO standing
SELECT key, position, measures, text_hash, prompt_version, person
FROM sent SEMI JOIN (SELECT min(position) AS position FROM sent ANTI JOIN standing USING (key) GROUP BY key) USING (position);

CREATE OR REPLACE TEMP TABLE fates AS
SELECT sent.position,
       CASE
           WHEN key IN (FROM erased) THEN 'erased'
           WHEN has_expired THEN 'expired'
           WHEN sent.position = standing.position THEN 'new'
           WHEN sent.measures <> standing.measures OR sent.person <> standing.person
                OR sent.text_hash <> standing.text_hash
                -- An earlier Passline read no prompt version from some traces.
                OR sent.prompt_version <> standing.prompt_version THEN 'conflict'
           ELSE 'repeat'
       END::ENUM ('erased', 'expired', 'new', 'conflict', 'repeat') AS fate
FROM sent JOIN standing USING (key);

DROP TABLE sent;
DROP TABLE standing;
