"""Makes rules hold: memories become checks, a hook applies them to each tool call, and a report counts the result.

The hook has twice a bare Python's start. So `checks`, `steps`, `matching`, `requests`, `rulebook` and `records` import
neither `re`, `json`, `typing`, `dataclasses` nor `pathlib`, each of which would take a large part of that.
"""
