"""What else has to change after an edit, as far as the code itself implies it.

Each module has a finder, which recognises one kind of cause in an edit and returns `Consequence`s.
`finders.py` lists them.
"""
