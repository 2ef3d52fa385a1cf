"""Renames and changes of parameters at real definitions, judged by each language's compiler."""
