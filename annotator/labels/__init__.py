"""What a project holds, in memory: tables, records of answers, and the edit that changes them.

It needs numpy alone, and touches no file.
"""
