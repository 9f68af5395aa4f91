"""The hook that tools run: `python -m habitus.ui.hook TOOL EVENT HOME`.

It reads pre-rendered files, and imports only the standard library and the few modules of ours that do the same.
"""
