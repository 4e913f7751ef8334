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

-- What the question was worth when a mark was given, here or in formgrader.
ALTER TABLE ladder_verdict ADD COLUMN out_of REAL;
ALTER TABLE ladder_past_mark ADD COLUMN out_of REAL;
ALTER TABLE ladder_past_mark ADD COLUMN files TEXT;
CREATE TRIGGER ladder_mark_given AFTER UPDATE OF manual_score ON grade BEGIN
    INSERT INTO ladder_verdict (grade_id, out_of) VALUES (new.id, coalesce(
        (SELECT max_score FROM grade_cells WHERE id = new.cell_id),
        (SELECT max_score FROM task_cells WHERE id = new.cell_id)))
    ON CONFLICT (grade_id) DO UPDATE SET out_of = excluded.out_of;
END;
UPDATE grade SET manual_score = manual_score WHERE manual_score IS NOT NULL;
