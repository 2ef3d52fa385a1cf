"""From a key to a suggestion.

1. `completer` turns a key or an editor's call into a `CompletionRequest`, with a `deadline`.
2. `pipeline` replies from the `cache` if it can, and otherwise runs the stages below.
3. `prompt/` chooses what the model reads.
4. `sources/` write a `Continuation`: a text, and the chance of each start of it. `steering` keeps
   it to names that exist.
5. `postprocessor` makes an `Answer` of that. It swaps `outdated` names, lets the gate in
   `confidence/` cut off what is unlikely, and has `fitting/` trim the rest to the code around it.
6. `request` replies with the answer as a `Suggestion`: an edit at the cursor. What the user types
   next corrects the gate.
"""
