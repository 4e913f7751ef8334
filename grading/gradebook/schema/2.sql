-- From format 1 to format 2. Nothing here or elsewhere may need SQLite newer than 3.34.

-- The limits that ladder.toml set, as JSON. NULL where `tests` is still format 1's digest.
ALTER TABLE ladder_submission ADD COLUMN limits TEXT;
ALTER TABLE ladder_submission ADD COLUMN packages TEXT;  -- JSON list: imported, but not installed

ALTER TABLE ladder_verdict ADD COLUMN files TEXT;  -- digest of the files that held the answer
ALTER TABLE ladder_verdict ADD COLUMN cause TEXT;  -- empty for none, NULL if never recorded
ALTER TABLE ladder_verdict ADD COLUMN subject TEXT;
UPDATE ladder_verdict SET files = (
    SELECT seen.files FROM grade
    JOIN submitted_notebook copy ON copy.id = grade.notebook_id
    JOIN submitted_assignment handed ON handed.id = copy.assignment_id
    JOIN assignment ON assignment.id = handed.assignment_id
    JOIN ladder_submission seen ON seen.assignment = assignment.name AND student = student_id
    WHERE grade.id = grade_id AND seen.unreadable = '');

CREATE TABLE ladder_standing (  -- why a score is not final today; worked out again by each command
    assignment TEXT, student TEXT,
    outdated TEXT,  -- what has changed since grading
    lateness TEXT,  -- why the late penalty cannot be known
    PRIMARY KEY (assignment, student)
);

-- What Ladder wrote to nbgrader's columns, to tell that from what a person set there.
CREATE TABLE ladder_due (
    assignment_id TEXT PRIMARY KEY,
    duedate TEXT,
    penalises INTEGER,  -- whether ladder.toml had a late policy that applied
    assumed INTEGER     -- format 1 kept no such record, so its dates may be a person's
);
CREATE TABLE ladder_lateness (submission_id TEXT PRIMARY KEY, extension TEXT, penalty REAL);
INSERT INTO ladder_lateness
SELECT handed.id, extension, total(late_submission_penalty) FROM submitted_assignment handed
JOIN assignment ON assignment.id = handed.assignment_id
JOIN ladder_submission ON assignment = assignment.name AND student = student_id
JOIN submitted_notebook copy ON copy.assignment_id = handed.id GROUP BY handed.id;
INSERT INTO ladder_due
SELECT assignment.id, duedate, total(penalty) > 0, 1 FROM ladder_lateness
JOIN submitted_assignment handed ON handed.id = submission_id
JOIN assignment ON assignment.id = assignment_id GROUP BY assignment.id;

-- Marks. The history is the record, and the columns called `mark` hold its latest state as JSON.
-- An autograded answer has no grade, so its row in ladder_verdict goes by its comment's id.
ALTER TABLE ladder_verdict ADD COLUMN mark TEXT;
ALTER TABLE ladder_submission ADD COLUMN mark TEXT;  -- it holds while `accepted` equals `files`
CREATE TABLE ladder_cell (  -- a cell, through all its renamings
    id INTEGER PRIMARY KEY,
    assignment TEXT, notebook TEXT, name TEXT,
    clues TEXT,   -- JSON: what it can be recognised by
    former TEXT,  -- JSON: its earlier notebooks and names
    added INTEGER,  -- whether the notebook was first registered without it
    UNIQUE (assignment, notebook, name)
);
CREATE TABLE ladder_history (
    id INTEGER PRIMARY KEY,
    kind TEXT, cell INTEGER, student TEXT,  -- the student is empty for a rubric
    answer TEXT, files TEXT,                -- digests of what was marked
    who TEXT, action TEXT, what TEXT, at TEXT,
    deed TEXT,                -- shared by the events of one change to identical answers
    undoes TEXT,              -- a deed
    before TEXT, after TEXT,  -- JSON: the mark or the rubric
    points REAL
);
CREATE INDEX ladder_history_place ON ladder_history (student, cell, kind);
CREATE INDEX ladder_history_deed ON ladder_history (deed);
-- Only `student` may change, as when two ids turn out to be one person's.
CREATE TRIGGER ladder_history_is_not_changed
BEFORE UPDATE OF id, kind, cell, answer, files, who, action, what, at, deed, undoes, before, after,
                 points ON ladder_history BEGIN
    SELECT RAISE(ABORT, 'the history of marks is only ever added to');
END;
CREATE TRIGGER ladder_history_is_not_cut BEFORE DELETE ON ladder_history BEGIN
    SELECT RAISE(ABORT, 'the history of marks is only ever added to');
END;

-- What formgrader wrote to nbgrader's columns, until Ladder next enters it in the history.
CREATE TABLE ladder_outside_change (
    id INTEGER PRIMARY KEY,
    row_id TEXT,  -- of the grade or the comment
    field TEXT, value, out_of REAL, at TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE TRIGGER ladder_points_changed AFTER UPDATE OF manual_score ON grade
WHEN new.manual_score IS NOT old.manual_score BEGIN
    INSERT INTO ladder_outside_change (row_id, field, value, out_of)
    VALUES (new.id, 'manual_score', new.manual_score, coalesce(
        (SELECT max_score FROM grade_cells WHERE id = new.cell_id),
        (SELECT max_score FROM task_cells WHERE id = new.cell_id)));
END;
CREATE TRIGGER ladder_extra_credit_changed AFTER UPDATE OF extra_credit ON grade
WHEN new.extra_credit IS NOT old.extra_credit BEGIN
    INSERT INTO ladder_outside_change (row_id, field, value)
    VALUES (new.id, 'extra_credit', new.extra_credit);
END;
CREATE TRIGGER ladder_comment_changed AFTER UPDATE OF manual_comment ON comment
WHEN coalesce(new.manual_comment, '') != coalesce(old.manual_comment, '') BEGIN
    INSERT INTO ladder_outside_change (row_id, field, value)
    VALUES (new.id, 'manual_comment', new.manual_comment);
END;

CREATE TABLE ladder_marker (
    name TEXT PRIMARY KEY,
    token TEXT UNIQUE,  -- its digest; NULL once revoked
    sees_names INTEGER, edits_rubrics INTEGER, settles INTEGER
);
CREATE TABLE ladder_sample (  -- answers to be marked twice
    cell INTEGER, student TEXT, answer TEXT, settled INTEGER, PRIMARY KEY (cell, student)
);
