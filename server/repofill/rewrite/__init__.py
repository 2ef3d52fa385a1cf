"""The one engine for edits, which are made of nodes and bindings and never of words.

1. Understand: `understand` compares a declaration before and after the user's edit.
2. Find: `usage_search` has the graph find the uses of that declaration, file by file.
3. Rewrite: `rename` and `signature` give each use its replacement, or the reason for none.
4. Validate: `validator` judges every edit, from these or from any other source.
"""
