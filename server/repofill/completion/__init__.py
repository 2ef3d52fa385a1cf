"""From a key to a suggestion.

1. `completer` turns a key or an editor's call into a `CompletionRequest` with a `deadline`, and
   into a `CompletionJob` with its `options`.
2. `pipeline.answer` replies from the `cache` if it can, and otherwise from the `sources/`, which
   `model_reply` races against the deadline. `steering` keeps the model to names that exist.
3. A source gives a `Continuation`: a text, and the probability of each of its prefixes.
4. `postprocess/` makes an `Answer` of that. It replaces `outdated` names, lets the gate in
   `confidence/` choose what is worth reading, and trims the rest to the code around it.
5. `request` sends the answer as a `Suggestion`. What the user types next corrects the gate.
6. `prefetch` uses the time until the next key.
"""
