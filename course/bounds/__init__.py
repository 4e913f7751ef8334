"""From data to bounds. After core.py, read these in order.

study        takes the data, through reading and frames, and refuses what no population fits
population   lists the kinds of people, whose shares are the unknowns
constraints  says what the data and the assumptions imply for those shares
questions    turns a question into a value for each kind
problem      finds the least and the greatest mean of those values, with programme
"""
