-- A history in format 1, which every later release must open.
PRAGMA application_id = 1163285320;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE consultations (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, visit TEXT NOT NULL,
        time TEXT NOT NULL, rules TEXT NOT NULL REFERENCES rules, mode TEXT,
        answers TEXT NOT NULL, verdicts TEXT NOT NULL);
INSERT INTO "consultations" VALUES(1,'SU5U-SINN-KRG2-7NQF','0192aa2dd811b6076ee462f6c284add8','2027-01-04T12:30:12Z','d5408c32fb63',NULL,'{"x": "yes @ 0.8"}','{"f": ["a"]}');
CREATE TABLE diagnoses (
        consultation TEXT NOT NULL REFERENCES consultations (id), frame TEXT NOT NULL,
        value TEXT NOT NULL, time TEXT NOT NULL);
INSERT INTO "diagnoses" VALUES('SU5U-SINN-KRG2-7NQF','f','b','2027-01-04T12:30:12Z');
CREATE TABLE rules (version TEXT PRIMARY KEY, source TEXT NOT NULL);
INSERT INTO "rules" VALUES('d5408c32fb63','{"text": "frame f = {a, b} input x rule r: if x then f is a @ 0.5", "included": {}, "added": []}');
COMMIT;
