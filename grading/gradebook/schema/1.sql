-- Format 1 adds these to nbgrader's tables. It is released, so this file never changes.

CREATE TABLE IF NOT EXISTS ladder_submission (
    assignment TEXT, student TEXT,
    files TEXT,       -- digest of what was handed in
    tests TEXT,       -- digest of what graded it; NULL while it waits to be graded
    accepted TEXT,    -- `files` when the instructor released a hold
    unreadable TEXT,  -- the cause, if nothing could be graded
    hold TEXT,        -- why the instructor must look before the score is final
    notes TEXT,       -- JSON list of repairs, told to the student too
    PRIMARY KEY (assignment, student)
);
CREATE TABLE IF NOT EXISTS ladder_verdict (
    grade_id TEXT PRIMARY KEY,
    answer TEXT,      -- digest of the student's answer, empty for a blank
    message TEXT, detail TEXT,
    comment TEXT      -- on a test cell, which has no row in nbgrader's `comment`
);
CREATE TABLE IF NOT EXISTS ladder_past_mark (  -- marks on answers or cells since replaced
    assignment TEXT, student TEXT, notebook TEXT, cell TEXT, answer TEXT,
    manual_score REAL, extra_credit REAL, comment TEXT,
    PRIMARY KEY (assignment, student, notebook, cell, answer)
);
CREATE TABLE IF NOT EXISTS ladder_rubric (  -- items changed or added while marking
    assignment TEXT, notebook TEXT, cell TEXT, words TEXT,
    points REAL,
    source_points REAL,  -- what the source said at the time; NULL for an added item
    PRIMARY KEY (assignment, notebook, cell, words)
);
CREATE TABLE IF NOT EXISTS ladder_student_key (  -- every id that a student is known by
    student TEXT, kind TEXT, value TEXT, PRIMARY KEY (student, kind, value)
);
CREATE INDEX IF NOT EXISTS ladder_grade_notebook ON grade (notebook_id);
CREATE INDEX IF NOT EXISTS ladder_comment_notebook ON comment (notebook_id);
CREATE INDEX IF NOT EXISTS ladder_notebook_assignment ON submitted_notebook (assignment_id);
