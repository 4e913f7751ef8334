"""The steps from data to bounds, behind `course.Study`.

tables            the data
reading, frames   read them from dictionaries and from DataFrames
population        lists the kinds of people
facts             says what the data and the assumptions imply for their shares
questions         turns a question into a value for each kind
problem           finds the least and the greatest mean of those values
inequalities      finds the inequality that fails when data and assumptions disagree
refusal           reports it, and judges whether sampling error could be to blame
summary           shows the data
"""
