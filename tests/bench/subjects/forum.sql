-- Timing: a forum's threads, tags and votes, with another schema and other queries than in training.
PRAGMA temp_store = MEMORY;
CREATE TABLE post(id INTEGER PRIMARY KEY, parent INTEGER, author TEXT, written INTEGER, body TEXT);
CREATE TABLE tag(word TEXT, post INTEGER, PRIMARY KEY(word, post)) WITHOUT ROWID;
CREATE TABLE score(author TEXT PRIMARY KEY, points INTEGER);
CREATE INDEX post_parent ON post(parent);
CREATE INDEX post_author ON post(author, written);

WITH RECURSIVE n(i, r) AS (SELECT 1, 12345 UNION ALL SELECT i + 1, r * 48271 % 2147483647 FROM n WHERE i < 32000)
INSERT INTO post SELECT i, r % i, 'user' || (r % 1700), 1600000000 + r % 9000000, 'Re: topic ' || (r % 977) || ' ' || hex(r % 4096) FROM n;
INSERT OR IGNORE INTO tag SELECT 'w' || (written % 300), id FROM post;
INSERT INTO score SELECT author, length(body) FROM post WHERE true
ON CONFLICT(author) DO UPDATE SET points = points + excluded.points;

WITH RECURSIVE thread(id, depth) AS (SELECT 0, 0 UNION ALL SELECT post.id, depth + 1 FROM post JOIN thread ON post.parent = thread.id)
SELECT depth, count(*) FROM thread GROUP BY depth;
SELECT word, count(DISTINCT author), max(written) FROM tag JOIN post ON post.id = tag.post GROUP BY word;
SELECT a.id, b.author FROM post a LEFT JOIN post b ON b.id = a.parent WHERE a.body LIKE '%topic 1%' ORDER BY a.written, a.id;
SELECT author, points FROM score WHERE EXISTS (SELECT 1 FROM post WHERE post.author = score.author AND written > 1608500000) ORDER BY points DESC, author;
SELECT CASE WHEN written % 7 < 5 THEN 'weekday' ELSE 'weekend' END, substr(body, 5, 8), count(*) FROM post GROUP BY 1, 2;

DELETE FROM tag WHERE post IN (SELECT id FROM post WHERE author < 'user13');
UPDATE post SET written = written + 3600, body = replace(body, 'Re:', 'Fwd:') WHERE parent % 3 = 1;
SELECT author FROM post WHERE body > 'G' EXCEPT SELECT author FROM score WHERE points < 400;
