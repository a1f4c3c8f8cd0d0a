-- A history in format 1, which every later release must open.
PRAGMA application_id = 1163285320;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE consultations (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, visit TEXT NOT NULL,
        time TEXT NOT NULL, rules TEXT NOT NULL REFERENCES rules, mode TEXT,
        answers TEXT NOT NULL, verdicts TEXT NOT NULL);
INSERT INTO "consultations" VALUES(1,'Y4G2-FVDD-JD6B-OBUH','f0888367e9d1d31405dd80e05f37b4f3','2027-01-04T12:36:26Z','ede7b6563cd8',NULL,'{"x": "yes @ 0.8"}','{"f": ["a"]}');
CREATE TABLE diagnoses (
        consultation TEXT NOT NULL REFERENCES consultations (id), frame TEXT NOT NULL,
        value TEXT NOT NULL, time TEXT NOT NULL);
INSERT INTO "diagnoses" VALUES('Y4G2-FVDD-JD6B-OBUH','f','b','2027-01-04T12:36:26Z');
CREATE TABLE rules (version TEXT PRIMARY KEY, source TEXT NOT NULL);
INSERT INTO "rules" VALUES('ede7b6563cd8','frame f = {a, b} input x rule r: if x then f is a @ 0.5');
COMMIT;
